import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../schemas/errors.js";
import {
  type Access,
  accessFromLink,
  dropToken,
  followTabs,
  keepToken,
  signOutEverywhere,
  storedAccess,
} from "./access.js";
import { Client, type Identity, isUnauthorized, redeem } from "./client.js";
import { Banner, useTitle } from "./parts.js";
import { sleep } from "./pulse.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign-in.js";

const RETRY_MS = 2000;
const REDRAW_MS = 10_000;

function Waiting({ problem }: { problem?: string }): VNode {
  useTitle(problem ? "Not connected" : "Connecting");

  return (
    <main class="alone">
      {problem ? (
        <Banner tone="bad">{problem} Trying again.</Banner>
      ) : (
        <p class="loading">Connecting…</p>
      )}
    </main>
  );
}

/** A screen that starts before its server does keeps trying, since nobody is there to reload it. */
function Connected(props: {
  token: string;
  onRefused(problem: string): void;
  onSignOut(): void;
}): VNode {
  const { token, onRefused, onSignOut } = props;
  const [identity, setIdentity] = useState<Identity>();
  const [problem, setProblem] = useState<string>();
  const life = useMemo(() => new AbortController(), []);

  // A late refusal of this token must not sign out the next one.
  const client = useMemo(
    () => new Client(token, (why) => life.signal.aborted || onRefused(why)),
    [],
  );

  useEffect(() => {
    async function identify(): Promise<void> {
      while (!life.signal.aborted) {
        try {
          return setIdentity(await client.identify());
        } catch (error) {
          if (isUnauthorized(error)) return;

          setProblem(messageOf(error));
          await sleep(RETRY_MS);
        }
      }
    }

    keepToken(token);
    if (/^[!-~]+$/.test(token)) identify();
    else onRefused("The token holds characters that none has.");

    return () => life.abort();
  }, []);

  if (!identity) return <Waiting problem={problem} />;

  return <Shell client={client} identity={identity} onSignOut={onSignOut} />;
}

export function App(): VNode {
  const [access, setAccess] = useState<Access | undefined>(accessFromLink);

  // Without this, a fault in drawing would leave the last picture standing for good.
  const [fault, redraw] = useErrorBoundary((): Promise<void> => sleep(REDRAW_MS).then(redraw));

  useLayoutEffect(() => {
    if (!access) storedAccess().then((stored) => setAccess((linked) => linked ?? stored));
    followTabs(() => setAccess({}));

    addEventListener("hashchange", () => {
      const linked = accessFromLink();
      if (linked) setAccess(linked);
    });
  }, []);

  useEffect(() => {
    if (!access || !("code" in access)) return;

    redeem(access.code).then(
      (token) => setAccess({ token }),
      (error) =>
        setAccess({ problem: `${messageOf(error)} Open the one that \`recall ui\` printed.` }),
    );
  }, [access]);

  function refuse(token: string, problem: string): void {
    dropToken(token);
    setAccess({ problem });
  }

  function signOut(): void {
    signOutEverywhere();
    setAccess({});
  }

  function begin(token: string, lasting: boolean): void {
    keepToken(token, lasting);
    setAccess({ token });
  }

  if (fault) return <Waiting problem={`The page could not be drawn (${messageOf(fault)}).`} />;
  if (!access || "code" in access) return <Waiting />;
  if (!("token" in access)) return <SignIn problem={access.problem} onToken={begin} />;

  const { token } = access;

  return (
    <Connected
      key={token}
      token={token}
      onRefused={(problem) => refuse(token, problem)}
      onSignOut={signOut}
    />
  );
}
