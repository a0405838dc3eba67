// Passages of real English and the questions that people asked about them, from a data set's file.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";

const LENGTH = { least: 25, most: 400 };

const fits = (text) => text.length >= LENGTH.least && text.length <= LENGTH.most;

/** LoCoMo: a passage is a turn, and a question's evidence is the turns that its authors named. */
function fromLocomo(samples) {
  const [passages, asked] = [[], []];

  for (const { conversation, qa } of samples) {
    const turns = Object.values(conversation).filter(Array.isArray).flat();
    const texts = new Map(turns.map((turn) => [turn.dia_id, `${turn.speaker}: ${turn.text}`]));

    passages.push(...texts.values());
    for (const { question, evidence } of qa)
      asked.push({ text: question, evidence: evidence.map((id) => texts.get(id)) });
  }

  return { passages, asked };
}

/** LongMemEval: a passage is a line of a reply, and the evidence for what a user asked. */
function fromLongMemEval(samples) {
  const [passages, asked] = [[], []];

  for (const turns of samples.flatMap((sample) => sample.haystack_sessions)) {
    for (const [at, { role, content }] of turns.entries()) {
      if (role !== "assistant") continue;

      const lines = content.split("\n").map((line) => line.trim());
      const text = turns[at - 1]?.content.match(/[A-Z][^.!?\n]{20,200}\?/)?.[0];

      passages.push(...lines);
      if (text) asked.push({ text, evidence: lines });
    }
  }

  return { passages, asked };
}

/** `name` changes with the file's content. Every question has some evidence among the passages. */
export function readRealText(path) {
  const content = readFileSync(path);
  const samples = JSON.parse(content);
  const { passages, asked } = (samples[0].conversation ? fromLocomo : fromLongMemEval)(samples);
  const kept = new Set(passages.filter(fits));

  return {
    name: hash("sha256", content).slice(0, 12),
    passages: [...kept],
    asked: asked.filter(({ evidence }) => evidence.some((passage) => kept.has(passage))),
  };
}
