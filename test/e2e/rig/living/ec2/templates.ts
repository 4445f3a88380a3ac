import { awsError, ec2Reply, newId } from '../../aws/wire.js';
import type { Json } from '../../kube-client.js';
import { filtered, tagSet, tagsFor, type Handlers, type Tags } from './filters.js';

export interface LaunchTemplate {
  id: string;
  name: string;
  tags: Tags;
  /** The request's `LaunchTemplateData`. */
  data: Json;
}

const MOST_USER_DATA = 16_384;
export const NO_TEMPLATE = 'InvalidLaunchTemplateName.NotFoundException';

function templateXml({ id, name, tags }: LaunchTemplate) {
  return {
    launchTemplateId: id,
    launchTemplateName: name,
    defaultVersionNumber: 1,
    latestVersionNumber: 1,
    tagSet: tagSet(tags),
  };
}

/** Launch templates, by name. */
export function launchTemplates() {
  const templates = new Map<string, LaunchTemplate>();
  const handlers: Handlers = {
    CreateLaunchTemplate(input, call) {
      const { LaunchTemplateName: name, LaunchTemplateData: data } = input;
      if (templates.has(name)) return awsError(call, 'InvalidLaunchTemplateName.AlreadyExistsException');
      if (Buffer.from(data.UserData ?? '', 'base64').length > MOST_USER_DATA) {
        return awsError(call, 'InvalidUserData.Malformed', `User data is limited to ${MOST_USER_DATA} bytes.`);
      }
      const template = { id: newId('lt'), name, tags: tagsFor(input, 'launch-template'), data };
      templates.set(name, template);
      return ec2Reply(call, { launchTemplate: templateXml(template) });
    },

    DescribeLaunchTemplates(input, call) {
      const names: string[] = input.LaunchTemplateName ?? [...templates.keys()];
      if (!names.every((name) => templates.has(name))) return awsError(call, NO_TEMPLATE);
      const found = filtered(
        names.map((name) => templates.get(name)!),
        input,
        ({ name }) => ({ 'launch-template-name': name }),
      );
      return ec2Reply(call, { launchTemplates: found.map(templateXml) });
    },

    DeleteLaunchTemplate({ LaunchTemplateId, LaunchTemplateName }, call) {
      const template =
        templates.get(LaunchTemplateName) ?? [...templates.values()].find(({ id }) => id === LaunchTemplateId);
      if (!template) return awsError(call, NO_TEMPLATE);
      templates.delete(template.name);
      return ec2Reply(call, { launchTemplate: templateXml(template) });
    },
  };
  return { handlers, templates };
}
