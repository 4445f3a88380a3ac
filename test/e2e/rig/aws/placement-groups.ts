import { ACCOUNT, awsError, ec2Reply, filtersOf, listParam, matches, newId, xmlTexts } from './wire.js';
import type { Answer, AwsCall, Hook } from './wire.js';

export interface Group {
  name: string;
  id: string;
  arn: string;
  state: string;
  strategy: string;
  spreadLevel?: string | undefined;
  partitionCount?: number | undefined;
  tags: Record<string, string>;
}

type Next = Parameters<Hook>[1];

function tagsAt(params: AwsCall['params'], prefix: string): [string, string | undefined][] {
  return listParam(params, prefix, '.Key').map((key, index) => [key, params[`${prefix}.${index + 1}.Value`]]);
}

function groupXml({ name, id, arn, tags, ...rest }: Group) {
  const tagSet = Object.entries(tags).map(([key, value]) => ({ key, value }));
  return { groupName: name, groupId: id, groupArn: arn, ...rest, tagSet };
}

/** What a filter looks at, or undefined for a filter that EC2 does not have. */
function filtered(group: Group, filter: string) {
  if (filter.startsWith('tag:')) return [group.tags[filter.slice(4)]];
  const { name, arn, state, strategy, spreadLevel, tags } = group;
  const fields = { 'group-name': name, 'group-arn': arn, state, strategy, 'spread-level': spreadLevel };
  if (filter === 'tag-key') return Object.keys(tags);
  return filter in fields ? [fields[filter as keyof typeof fields]] : undefined;
}

function whyInvalid({ GroupName, Strategy, SpreadLevel, PartitionCount }: AwsCall['params']) {
  if (!GroupName || GroupName.length > 255) return 'The group name must have 1 to 255 characters.';
  if (!['cluster', 'spread', 'partition'].includes(Strategy)) return `Invalid strategy '${Strategy}'.`;
  if (SpreadLevel && Strategy !== 'spread') return 'A spread level needs the spread strategy.';
  if (PartitionCount && Strategy !== 'partition') return 'A partition count needs the partition strategy.';
  return PartitionCount && !(PartitionCount >= 1 && PartitionCount <= 7) ? 'Invalid partition count.' : undefined;
}

/** EC2's placement groups, and which instances sit in them. moto has neither. */
export function placementGroups() {
  const groups = new Map<string, Group>();
  const groupOfInstance = new Map<string, string>();
  const find = (nameOrId: string) => groups.get(nameOrId) ?? [...groups.values()].find(({ id }) => id === nameOrId);
  const unknown = (call: AwsCall, name: string) =>
    awsError(call, 'InvalidPlacementGroup.Unknown', `The placement group '${name}' is unknown.`);
  const ask = (call: AwsCall, next: Next, action: string, params: object) =>
    next({ ...call, action, params: { Action: action, Version: call.params.Version, ...params } });

  function create(call: AwsCall) {
    const { GroupName: name, Strategy: strategy, SpreadLevel, PartitionCount } = call.params;
    const invalid = whyInvalid(call.params);
    if (invalid) return awsError(call, 'InvalidParameterValue', invalid);
    if (groups.has(name)) {
      return awsError(call, 'InvalidPlacementGroup.Duplicate', `The placement group '${name}' already exists.`);
    }
    const group: Group = {
      name,
      id: newId('pg'),
      arn: `arn:aws:ec2:${call.region}:${ACCOUNT}:placement-group/${name}`,
      state: 'available',
      strategy,
      spreadLevel: strategy === 'spread' ? (SpreadLevel ?? 'rack') : undefined,
      partitionCount: strategy === 'partition' ? Number(PartitionCount ?? 2) : undefined,
      tags: Object.fromEntries(tagsAt(call.params, 'TagSpecification.1.Tag').map(([key, value]) => [key, value ?? ''])),
    };
    groups.set(name, group);
    return ec2Reply(call, { placementGroup: groupXml(group) });
  }

  function describe(call: AwsCall) {
    const wanted = [...listParam(call.params, 'GroupName'), ...listParam(call.params, 'GroupId')];
    const missing = wanted.find((name) => !find(name));
    if (missing !== undefined) return unknown(call, missing);
    let found = wanted.length > 0 ? wanted.flatMap((name) => find(name) ?? []) : [...groups.values()];
    for (const { name, values } of filtersOf(call.params)) {
      if (!filtered({ tags: {} } as Group, name)) {
        return awsError(call, 'InvalidParameterValue', `The filter '${name}' is invalid`);
      }
      found = found.filter((group) => filtered(group, name)?.some((text) => matches(values, text)));
    }
    return ec2Reply(call, { placementGroupSet: found.map(groupXml) });
  }

  async function remove(call: AwsCall, next: Next) {
    const name = call.params.GroupName;
    if (!groups.has(name)) return unknown(call, name);
    for (const [id, group] of groupOfInstance) {
      if (group !== name) continue;
      const { body } = await ask(call, next, 'DescribeInstances', { 'InstanceId.1': id });
      if (!xmlTexts(body, 'name').includes('terminated')) {
        return awsError(call, 'InvalidPlacementGroup.InUse', `The placement group '${name}' is in use.`);
      }
    }
    groups.delete(name);
    return ec2Reply(call, { return: true });
  }

  function retag(call: AwsCall, next: Next) {
    const id = call.params['ResourceId.1'] ?? '';
    if (!id.startsWith('pg-')) return next();
    const group = find(id);
    if (!group) return unknown(call, id);
    for (const [key, value] of tagsAt(call.params, 'Tag')) {
      if (call.action === 'CreateTags') group.tags[key] = value ?? '';
      else if (value === undefined || value === group.tags[key]) delete group.tags[key];
    }
    return ec2Reply(call, { return: true });
  }

  /** The group that a launch names, itself or through its launch template. */
  async function groupOfLaunch(call: AwsCall, next: Next) {
    const param = (pattern: RegExp) => Object.entries(call.params).find(([key]) => pattern.test(key))?.[1];
    const direct = param(/Placement\.Group(Name|Id)$/);
    const [id, name] = [param(/\.LaunchTemplateId$/), param(/\.LaunchTemplateName$/)];
    if (direct || !(id ?? name)) return direct;
    const { body } = await ask(call, next, 'DescribeLaunchTemplateVersions', {
      ...(id ? { LaunchTemplateId: id } : { LaunchTemplateName: name }),
      'LaunchTemplateVersion.1': param(/LaunchTemplate(Specification)?\.Version$/) ?? '$Default',
    });
    return /<placement>.*?<group(?:Name|Id)>([^<]+)/s.exec(body)?.[1];
  }

  async function launch(call: AwsCall, next: Next) {
    const wanted = await groupOfLaunch(call, next);
    if (!wanted) return next();
    const group = find(wanted);
    if (!group) return unknown(call, wanted);
    const answer = await next();
    for (const [, id = ''] of answer.body.matchAll(/>(i-[0-9a-f]+)</g)) groupOfInstance.set(id, group.name);
    return answer;
  }

  async function describeInstances(call: AwsCall, next: Next): Promise<Answer> {
    const params = { ...call.params };
    for (const { key, name, values } of filtersOf(call.params)) {
      if (name !== 'placement-group-name') continue;
      const ids = [...groupOfInstance].filter(([, group]) => matches(values, group)).map(([id]) => id);
      values.forEach((_, index) => delete params[`${key}.Value.${index + 1}`]);
      ['i-none', ...ids].forEach((id, index) => (params[`${key}.Value.${index + 1}`] = id));
      params[`${key}.Name`] = 'instance-id';
    }
    const answer = await next({ ...call, params });
    const parts = answer.body.split(/(?=<instanceId>)/).map((part) => {
      const name = groupOfInstance.get(xmlTexts(part, 'instanceId')[0] ?? '');
      if (name === undefined) return part;
      return part.replace(/<placement>(.*?)<\/placement>/s, (_, inner: string) => {
        const rest = inner.replace(/<groupName\s*\/>|<groupName>[^<]*<\/groupName>/, '');
        return `<placement><groupName>${name}</groupName>${rest}</placement>`;
      });
    });
    return { ...answer, body: parts.join('') };
  }

  const actions: Record<string, Hook> = {
    CreatePlacementGroup: create,
    DescribePlacementGroups: describe,
    DeletePlacementGroup: remove,
    CreateTags: retag,
    DeleteTags: retag,
    RunInstances: launch,
    CreateFleet: launch,
    DescribeInstances: describeInstances,
  };
  const hook: Hook = (call, next) =>
    (call.service === 'ec2' ? actions[call.action]?.(call, next) : undefined) ?? next();
  return { hook, groups };
}
