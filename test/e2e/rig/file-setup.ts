import { afterAll } from 'vitest';
import { cleanUpFile } from './lifetime.js';
import { loopbackEnv } from './sandbox.js';

// Clients that run inside the test's own process stay on loopback too.
for (const name of Object.keys(process.env)) {
  if (/^(AWS_|KUBE|TF_|HELM_)/.test(name)) delete process.env[name];
}
for (const [name, value] of Object.entries(loopbackEnv())) {
  if (/^(AWS_|KUBE|TF_|CHECKPOINT_|DOCKER_)/.test(name)) process.env[name] = value;
}

afterAll(cleanUpFile);
