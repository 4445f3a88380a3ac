// CommonJS, because only `require` is at once lazy, synchronous and visible to a bundler.
exports.loadYamlLibrary = () => require('yaml');
