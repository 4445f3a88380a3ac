#!/usr/bin/env node
import { main } from '../dist/cli.js';

await main(['pool', 'plugin', '--', ...process.argv.slice(2)]);
