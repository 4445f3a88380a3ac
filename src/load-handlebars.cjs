// CommonJS, because only `require` is at once lazy, synchronous and visible to a bundler.
/* global require, exports */
exports.loadHandlebars = () => require('handlebars');
