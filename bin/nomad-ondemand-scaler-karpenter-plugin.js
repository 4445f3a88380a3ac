#!/usr/bin/env node
// CommonJS, which Node starts sooner than a module.
const { main } = require('../dist/cli.cjs');

main(['pool', 'plugin', '--', ...process.argv.slice(2)]);
