// A support bot with no model: it retrieves help articles and answers with the sentence that fits best.
import { readFileSync } from 'node:fs';

const articles = JSON.parse(readFileSync(new URL('articles.json', import.meta.url), 'utf8'));
const sentencesOf = ({ text }) => text.split(/(?<=\.) /);

const words = (text) => text.toLowerCase().match(/[a-z\d]+/g) ?? [];
const stems = (text) => words(text).map((word) => word.replace(/(ing|able|ed|es|s|e)$/, '').slice(0, 6));
const sentences = articles.flatMap(sentencesOf).map(stems);
const rarity = (stem) => Math.log(sentences.length / sentences.filter((known) => known.includes(stem)).length);

const shared = (question, text) => [...new Set(question)].filter((word) => text.includes(word));

/** Two ways to say how well a text fits a question. */
export const retrievers = {
  keywords: (question, text) => shared(words(question), words(text)).length,
  stemmed: (question, text) => shared(stems(question), stems(text)).reduce((sum, stem) => sum + rarity(stem) ** 2, 0),
};

export function answer(question, relevance) {
  const documents = articles
    .map((article) => ({ ...article, score: Number(relevance(question, article.text).toFixed(2)) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 3);
  const [output] = sentencesOf(documents[0]).sort((a, b) => relevance(question, b) - relevance(question, a));
  return { output, documents };
}
