import type Handlebars from 'handlebars';

export function loadHandlebars(): typeof Handlebars;
