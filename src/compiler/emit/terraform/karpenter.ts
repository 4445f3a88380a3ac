import type { Release } from '@cdktf/provider-helm/lib/release/index.js';
import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { PROVISIONER_NAME } from '../../config/provisioner-settings.js';
import { DEFAULT_NAMESPACE, DEFAULT_TIMEOUTS } from '../../config/terraform-settings.js';
import { resolveVersion, type KarpenterVersion } from '../../../karpenter/version.js';
import { RELEASES } from './addresses.js';
import { ClusterLookup } from './constructs/cluster.js';
import { newControllerRole } from './constructs/controller-role.js';
import { identityOf, restartMark, type Binding, type Identity } from './constructs/identity.js';
import { nodeNetworkAccess } from './constructs/node-network.js';
import { nodeRole } from './constructs/node-role.js';
import { placementGroups } from './constructs/placement-groups.js';
import { existingQueue, newQueue, type Queue } from './constructs/queue.js';
import { publishedChart, release } from './constructs/release.js';
import { existingRole, NewRole, type StackRole } from './constructs/role.js';
import { provisionerStatements } from './iam/provisioner.js';
import { commented, fileScope } from './layout.js';
import type { KarpenterProps, ProvisionerProps } from './props.js';

export { localChart } from './constructs/release.js';
export type { KarpenterProps, NodeClassProps, ProvisionerProps, ReleaseProps } from './props.js';

/**
 * Everything that Karpenter needs on an EKS cluster. The stack supplies the AWS and Helm providers.
 * Each release depends on all that it uses, so that a destroy drains the nodes while the controller can still end them.
 */
export class Karpenter extends Construct {
  readonly cluster: ClusterLookup;
  readonly nodeRole: StackRole;
  readonly controllerRole: StackRole | undefined;
  readonly provisionerRole: StackRole | undefined;
  readonly queue: Queue | undefined;
  readonly releases: { -readonly [id in keyof typeof RELEASES]?: Release } = {};

  private readonly version: KarpenterVersion;
  private readonly namespace: string;
  private readonly identity: Identity;
  private readonly iam: Construct;
  private readonly helm: Construct;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: KarpenterProps,
  ) {
    super(scope, id);
    this.version = resolveVersion(props.version, {}, () => undefined);
    this.namespace = props.namespace ?? DEFAULT_NAMESPACE;
    this.cluster = new ClusterLookup(this, 'cluster', props);
    this.identity = identityOf(this.cluster, props.identity);
    this.iam = fileScope(this, 'iam');
    this.helm = fileScope(this, 'releases');

    this.nodeRole = nodeRole(this.iam, this.cluster, this.version.minor, props);
    this.queue = this.addQueue();
    const binding = this.addControllerRole();
    this.controllerRole = binding?.role;
    this.addCrds();
    const running = this.addController(binding);
    this.provisionerRole = props.provisioner && this.addProvisioner(props.provisioner, running);
    this.addResources(running, nodeNetworkAccess(this.iam, this.cluster, this.nodeRole, props));
  }

  private addQueue(): Queue | undefined {
    const { queue } = this.props;
    if (queue === undefined)
      return newQueue(fileScope(this, 'queue'), this.cluster, this.version.minor, this.props.names);
    return queue === false ? undefined : existingQueue(this.cluster, queue);
  }

  private get serviceAccount(): string {
    return this.props.serviceAccount ?? RELEASES.controller.name;
  }

  private addControllerRole(): Binding | undefined {
    const { controllerRole: own, nodeClasses = {} } = this.props;
    if (own === false) return undefined;
    const account = { namespace: this.namespace, name: this.serviceAccount };
    const role =
      own !== undefined
        ? existingRole(this.iam, 'controller', own)
        : newControllerRole(this.iam, {
            cluster: this.cluster,
            minor: this.version.minor,
            name: this.props.names?.controllerRole,
            policies: this.props.controllerPolicies,
            trust: this.identity.trust(account),
            nodeRole: this.nodeRole,
            nodeClasses,
            queueArn: this.queue?.arn,
          });
    return this.identity.bind(this.iam, 'controller', account, role);
  }

  private addCrds(): void {
    const { controller, crds = controller === false ? false : {}, adopt } = this.props;
    if (crds === false) return;
    const chart = publishedChart(RELEASES.crds.name, this.version.release, crds);
    this.releases.crds = commented(
      'Uninstalling this release deletes every NodePool, and so every node.',
      release(this.helm, 'crds', chart, { namespace: this.namespace, adopt, wait: true, dependsOn: [] }),
    );
  }

  /** Gives what stands for a working controller: its release, or else all that the user's own controller needs. */
  private addController(binding: Binding | undefined): ITerraformDependable[] {
    const { controller = {}, clusterName, adopt } = this.props;
    const { crds } = this.releases;
    const needs = [...(crds ? [crds] : []), ...(binding?.ready ?? []), ...(this.queue?.ready ?? [])];
    if (controller === false) return needs;
    const chart = publishedChart(RELEASES.controller.name, this.version.release, controller);
    const wiring = {
      settings: { clusterName, interruptionQueue: this.queue?.name },
      serviceAccount: { name: this.serviceAccount, annotations: binding?.annotations },
      podAnnotations: restartMark(
        this.props,
        binding?.role,
        (this.props.controllerRole ?? this.props.names?.controllerRole) === undefined,
      ),
    };
    const placement = { namespace: this.namespace, adopt, wait: true, dependsOn: needs, wiring };
    this.releases.controller = release(
      this.helm,
      'controller',
      { ...chart, timeout: chart.timeout ?? DEFAULT_TIMEOUTS.controller },
      placement,
    );
    // The controller's chart has a copy of the CRDs too, which Helm would install but never upgrade.
    this.releases.controller.skipCrds = true;
    return [this.releases.controller];
  }

  private addProvisioner(props: ProvisionerProps, running: readonly ITerraformDependable[]): StackRole {
    const { cluster, identity } = this;
    const scope = fileScope(this, 'provisioner');
    const account = { namespace: this.namespace, name: PROVISIONER_NAME };
    const role = new NewRole(scope, 'provisioner', {
      cluster,
      prefix: 'KarpctlProvisioner',
      description: "karpctl's provisioner",
      trust: identity.trust(account),
    });
    role.grant('provisioner', 'KarpctlProvisioner', provisionerStatements(cluster));
    const { annotations, ready } = identity.bind(scope, 'provisioner', account, role);
    this.releases.provisioner = release(scope, 'provisioner', props.release, {
      namespace: account.namespace,
      adopt: this.props.adopt,
      wait: false,
      dependsOn: [...running, ...ready],
      wiring: {
        image: props.image,
        region: cluster.region,
        tags: cluster.tags,
        serviceAccount: annotations && { annotations },
        podAnnotations: restartMark(this.props, role, true),
      },
    });
    return role;
  }

  private addResources(running: ITerraformDependable[], network: ITerraformDependable[]): void {
    const { resources, workloads, placementGroups: wanted, adopt } = this.props;
    const { namespace, releases } = this;
    const groups = wanted && placementGroups(fileScope(this, 'placement'), this.cluster, wanted, running);
    if (resources) {
      const dependsOn = [...running, releases.provisioner, groups, ...this.nodeRole.ready, ...network];
      const chart = { ...resources, timeout: resources.timeout ?? DEFAULT_TIMEOUTS.resources };
      releases.resources = commented(
        'The NodePools and EC2NodeClasses. A destroy waits here until their nodes are gone,\nand only then removes the controller and the roles.',
        release(this.helm, 'resources', chart, { namespace, adopt, wait: true, dependsOn }),
      );
    }
    if (workloads) {
      releases.workloads = commented(
        'It does not wait, so that a pending pod never fails an apply.',
        release(this.helm, 'workloads', workloads, { namespace, adopt, wait: false, dependsOn: [releases.resources] }),
      );
    }
  }
}
