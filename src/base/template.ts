import Handlebars from 'handlebars';
import { readPackageFile } from './package-files.js';

const compiled = new Map<string, (data: object) => string>();

/** Renders a file of `templates/` as plain text. The caller quotes values for the language that it is in. */
export function renderTemplate(name: string, data: object): string {
  let template = compiled.get(name);
  if (!template) {
    template = Handlebars.compile(readPackageFile('templates', name), { strict: true, noEscape: true });
    compiled.set(name, template);
  }
  return template(data);
}
