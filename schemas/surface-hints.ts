/** What an operation tells the surfaces that offer it. */
export interface SurfaceHints<Output> {
  /** How it appears over MCP. By default it is `recall_` and its name, in its plugin's own set. */
  tool?: {
    name?: string;
    set?: string;
    /** It is for a person to do, so no agent is offered it. */
    withheld?: true;
    /** It can withdraw or replace what is there. */
    destructive?: boolean;
    /** It may reach past the store and this machine's files. Unset, only built-in tools say no. */
    openWorld?: boolean;
    /** Its structured content, if the whole result would pass the budget that the input gave. */
    withinBudget?(output: Output, input: Record<string, unknown>): object | undefined;
    /** Its structured content is never cut, since a part of it is of no use. */
    whole?: boolean;
    /** The inputs that the tool calls something else, as `{input: argument}`. */
    arguments?: Record<string, string>;
  };
  cli?: {
    /** Inputs that are positional, in order. The others become flags. */
    arguments?: readonly string[];
    /** Inputs that share a name with a flag of every command, such as `role`, and mean something else. */
    ownFlags?: readonly string[];
    /** The input that gets the words after `--`. */
    rest?: string;
    /** It is no command, but adds its flags to this one's, and runs instead when one is given. */
    extends?: string;
    /** The input that `--json FILE` fills. */
    document?: string;
    /** The input that gets the path given to `--json`, for a file that is too large to read whole. It may be positional too. */
    stream?: string;
    /** Whether it has written stdout itself. Its view then goes to stderr. */
    wroteStdout?(output: Output): boolean;
    /** Inputs that get no flag, such as a password. `complete` supplies them. */
    withoutFlag?: readonly string[];
    /** Adds to the typed input what only the caller's machine knows, before it is validated. */
    /** `store` gives the path of the store that the command would use. */
    complete?(
      input: Record<string, unknown>,
      store: () => string,
    ): Promise<Record<string, unknown>>;
    /** Does with the result what only the caller's machine can, given the input as it was typed. */
    finish?(output: Output, typed: Record<string, unknown>): Promise<Output>;
    /** What follows `recall` in each example. */
    examples?: readonly string[];
    /** Print the view even when stdout is not a terminal. */
    prefersText?: boolean;
    /** It runs until SIGINT or SIGTERM, which abort the context's signal. */
    untilStopped?: boolean;
  };
}
