// The prose of lessons. HTML in it stays text, and it can load no image.
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false }).disable("image");

export function render(text: string): string {
  return markdown.render(text).replaceAll("<a href", '<a target="_blank" rel="noreferrer" href');
}
