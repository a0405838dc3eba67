import type { Command, Option } from "commander";

/** Where some words of a command line leave off in the tree. */
export interface Position {
  command: Command;
  /** The command's arguments so far. */
  operands: string[];
  /** The flag that would take the next word as its value. */
  awaited?: Option;
  /** `awaited` has a value already, so another flag may follow too. */
  satisfied: boolean;
  /** After `--`, no word is a flag. */
  literal: boolean;
  /** The flags that their command does not have. */
  unknown: string[];
}

export function flagsOf(command: Command): Option[] {
  return command.createHelp().visibleOptions(command);
}

/** The commands that may follow one. For `help`, those are its siblings. */
export function membersOf(command: Command): Command[] {
  const owner = (command.name() === "help" && command.parent) || command;

  return owner.createHelp().visibleCommands(owner);
}

export function flagNamed(command: Command, name: string): Option | undefined {
  return flagsOf(command).find(({ long, short }) => name === long || name === short);
}

function afterFlag(at: Position, word: string): Position {
  const [name = word, ...value] = word.split("=");
  const flag = flagNamed(at.command, name);

  return {
    ...at,
    awaited: flag?.required && value.length === 0 ? flag : undefined,
    satisfied: false,
    unknown: flag ? at.unknown : [...at.unknown, name],
  };
}

function advance(at: Position, word: string): Position {
  const { command, operands, awaited, satisfied, literal } = at;
  const isFlag = !literal && /^-\D/.test(word);

  if (awaited && !(satisfied && isFlag)) {
    return { ...at, awaited: awaited.variadic ? awaited : undefined, satisfied: true };
  }

  if (isFlag && word === "--") return { ...at, awaited: undefined, literal: true };
  if (isFlag) return afterFlag(at, word);

  const member = operands.length === 0 && membersOf(command).find((each) => each.name() === word);
  if (!member) return { ...at, operands: [...operands, word] };

  // The `help` that Commander gives a group has no parent, so the group stands in for it.
  return member.parent ? { ...at, command: member } : at;
}

/** Reads the words as the parser would, but accepts a line that is unfinished or wrong. */
export function positionAfter(root: Command, words: readonly string[]): Position {
  const start = { command: root, operands: [], satisfied: false, literal: false, unknown: [] };

  return words.reduce<Position>(advance, start);
}
