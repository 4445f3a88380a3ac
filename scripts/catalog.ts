// Regenerates data/ from the EC2 endpoint that the environment names. docs/instances.md says how to run it.

import { writeFileSync } from 'node:fs';
import { _InstanceType } from '@aws-sdk/client-ec2';
import { ec2Client } from '../src/clients/aws/clients.js';
import { fetchTypes } from '../src/catalog/fetch.js';
import { saveTable } from '../src/catalog/store.js';
import { packagePath } from '../src/base/package-files.js';

const ec2 = await ec2Client();
const types = await fetchTypes(ec2, (what, amount) => console.error(`${amount} ${what}s`));
ec2.destroy();
if (types.length === 0) throw new Error('EC2 described no instance types.');
saveTable(packagePath('data', 'instance-types.json'), { types });

const described = new Set(types.map(({ name }) => name));
const others = Object.values(_InstanceType).filter((name) => !described.has(name));
writeFileSync(packagePath('data', 'other-type-names.json'), `${JSON.stringify(others.sort(), null, 1)}\n`);
