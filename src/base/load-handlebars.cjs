// CommonJS, because only `require` is at once lazy, synchronous and visible to a bundler.
exports.loadHandlebars = () => require('handlebars');
