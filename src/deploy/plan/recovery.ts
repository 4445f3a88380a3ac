import { ListPodIdentityAssociationsCommand } from '@aws-sdk/client-eks';
import { eksClient } from '../../clients/aws/clients.js';
import { callAws } from '../../clients/aws/errors.js';
import type { EksCluster } from '../access.js';
import { readInFlight, type Creation, type InFlight } from '../apply/in-flight.js';
import type { TerraformState } from '../../clients/terraform/plan-json.js';
import type { Import } from '../../clients/terraform/terraform.js';

async function importId({ id }: Creation, { name, region, identity }: EksCluster): Promise<string | undefined> {
  if (typeof id !== 'object') return id;
  const eks = await eksClient({ region, identity });
  try {
    const command = new ListPodIdentityAssociationsCommand({ clusterName: name, ...id });
    const { associations = [] } = await callAws('eks:ListPodIdentityAssociations', () => eks.send(command));
    return associations[0] && `${name},${associations[0].associationId}`;
  } finally {
    eks.destroy();
  }
}

/** What an interrupted apply may have created without recording it. */
export function unrecorded(folder: string, eks: EksCluster, { resources }: TerraformState): InFlight[] {
  return readInFlight(folder, eks.arn).filter(({ address }) => !resources.has(address));
}

export async function recoveryImports(creations: readonly Creation[], eks: EksCluster): Promise<Import[]> {
  const imports: Import[] = [];
  for (const creation of creations) {
    const id = await importId(creation, eks);
    if (id !== undefined) imports.push({ to: creation.address, id });
  }
  return imports;
}
