// The real programs that end-to-end tests drive, all on loopback. What a test starts is stopped when it ends.

export { startAws, type Aws } from './aws/index.js';
export { ACCOUNT, awsError, ec2Reply, jsonReply, listParam, type AwsCall, type Hook } from './aws/wire.js';
export { startChartRegistry } from './chart-registry.js';
export { crdFiles, karpenterCharts, karpenterModule, lacksModule } from './charts.js';
export { NODE_CLAIMS, NODE_CLASSES, NODE_POOLS, startCluster, type Cluster, type ClusterOptions } from './cluster.js';
export { freePort, listen, readBody } from './http.js';
export type { Json } from './kube-client.js';
export { defer, tempFolder, waitFor } from './lifetime.js';
export { describeWith } from './needs.js';
export { programPath, ROOT, SHARED, type Program } from './programs.js';
export { kubeconfigText, loopbackEnv, pathWith, REGION, sandbox, type Sandbox } from './sandbox.js';
export { startRegistry } from './server.js';
