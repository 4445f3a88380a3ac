import type { Json } from '../kube-client.js';
import { awsError, jsonReply, newId, type AwsCall, type Hook } from './wire.js';

export interface ClusterFacts {
  /** Reached in place of moto's made-up endpoint. */
  url: string;
  caData?: string | undefined;
  authenticationMode: string;
  securityGroupId?: string | undefined;
}

const NODE_USERNAME = 'system:node:{{EC2PrivateDNSName}}';

function newAccessEntry({ params, region }: AwsCall, account: string) {
  const { clusterName, principalArn, type = 'STANDARD', tags = {} } = params;
  const role = principalArn.split('/').at(-1);
  const isNode = type !== 'STANDARD';
  return {
    accessEntryArn: `arn:aws:eks:${region}:${account}:access-entry/${clusterName}/role/${account}/${role}/${newId('a')}`,
    clusterName,
    principalArn,
    type,
    tags,
    kubernetesGroups: isNode ? ['system:nodes'] : (params.kubernetesGroups ?? []),
    username: isNode
      ? NODE_USERNAME
      : (params.username ?? `arn:aws:sts::${account}:assumed-role/${role}/{{SessionName}}`),
  };
}

function newAssociation({ params: { clientRequestToken, ...params }, region }: AwsCall, account: string) {
  const associationId = newId('a');
  const associationArn = `arn:aws:eks:${region}:${account}:podidentityassociation/${params.clusterName}/${associationId}`;
  return { tags: {}, disableSessionTags: false, ...params, associationId, associationArn, clientRequestToken };
}

/** EKS's access entries and pod identity associations, which moto lacks, and clusters that can be dialled. */
export function eks(deadEnd: string) {
  const clusters = new Map<string, ClusterFacts>();
  const accessEntries: Json[] = [];
  const podIdentities: Json[] = [];
  const kinds = [
    {
      action: /^(Create|List|Describe|Update|Delete)AccessEntr/,
      key: 'accessEntry',
      store: accessEntries,
      id: 'principalArn',
      unique: ['principalArn'],
      make: newAccessEntry,
      list: (items: Json[]) => ({ accessEntries: items.map(({ principalArn }) => principalArn) }),
    },
    {
      action: /^(Create|List|Describe|Update|Delete)PodIdentity/,
      key: 'association',
      store: podIdentities,
      id: 'associationId',
      unique: ['namespace', 'serviceAccount'],
      make: newAssociation,
      list: (associations: Json[]) => ({ associations }),
    },
  ];

  function serve(
    call: AwsCall,
    { action, key, store, id, unique, make, list }: (typeof kinds)[number],
    account: string,
  ) {
    const { params } = call;
    const verb = action.exec(call.action)?.[1];
    const having = (fields: string[]) =>
      store.filter((item) => ['clusterName', ...fields].every((name) => (params[name] ?? item[name]) === item[name]));
    if (verb === 'List') return jsonReply(list(having(unique)));
    const [item] = having(verb === 'Create' ? unique : [id]);
    const now = Date.now() / 1000;
    if (verb === 'Create') {
      const { clientRequestToken } = params;
      if (item && item.clientRequestToken === clientRequestToken) return jsonReply({ [key]: item });
      if (item) return awsError(call, 'ResourceInUseException', `The ${key} already exists.`, 409);
      store.push({ ...make(call, account), clientRequestToken, createdAt: now, modifiedAt: now });
      return jsonReply({ [key]: store.at(-1) });
    }
    if (!item) return awsError(call, 'ResourceNotFoundException', `The ${key} could not be found.`, 404);
    if (verb === 'Update') Object.assign(item, params, { modifiedAt: now });
    if (verb === 'Delete') store.splice(store.indexOf(item), 1);
    return jsonReply({ [key]: item });
  }

  function retag({ action, params, http }: AwsCall, item: Json) {
    Object.assign(item.tags, params.tags);
    for (const key of new URL(http.url, deadEnd).searchParams.getAll('tagKeys')) delete item.tags[key];
    return jsonReply(action === 'ListTagsForResource' ? { tags: item.tags } : {});
  }

  function withLocalEndpoint(body: string) {
    const { cluster } = JSON.parse(body);
    const facts = clusters.get(cluster.name);
    cluster.endpoint = facts?.url ?? deadEnd;
    cluster.certificateAuthority = { data: facts?.caData ?? '' };
    cluster.accessConfig = { authenticationMode: facts?.authenticationMode ?? 'API' };
    cluster.kubernetesNetworkConfig = {
      ipFamily: 'ipv4',
      ...cluster.kubernetesNetworkConfig,
      serviceIpv4Cidr: '10.96.0.0/16',
    };
    cluster.resourcesVpcConfig = { ...cluster.resourcesVpcConfig, clusterSecurityGroupId: facts?.securityGroupId };
    return jsonReply({ cluster });
  }

  const hook: Hook = async (call, next) => {
    if (call.service !== 'eks') return next();
    const kind = kinds.find(({ action }) => action.test(call.action));
    if (kind) {
      const { clusterName } = call.params;
      const http = { ...call.http, method: 'GET', url: `/clusters/${clusterName}`, body: '' };
      const cluster = await next({ ...call, http });
      if (cluster.status !== 200) return cluster;
      if (kind.store === accessEntries && clusters.get(clusterName)?.authenticationMode === 'CONFIG_MAP') {
        return awsError(call, 'InvalidRequestException', "The cluster's authentication mode has no access entries.");
      }
      return serve(call, kind, JSON.parse(cluster.body).cluster.arn.split(':')[4]);
    }
    const arn = call.params.resourceArn;
    const tagged = [...accessEntries, ...podIdentities].find(
      (item) => (item.accessEntryArn ?? item.associationArn) === arn,
    );
    if (tagged) return retag(call, tagged);
    const answer = await next();
    return /^(Describe|Create)Cluster$/.test(call.action) && answer.status === 200
      ? withLocalEndpoint(answer.body)
      : answer;
  };
  return { hook, clusters, accessEntries, podIdentities };
}
