import { describe, expect, test } from "vitest";
import { directSteps } from "../../../../steps.js";
import { solvers } from "../../index.js";

async function run(name, file, input) {
  const solver = solvers.find((each) => each.name === name);
  const steps = directSteps(solver, new AbortController().signal);
  const posed = await steps.pose({ file, input });
  const { answer, check } = await steps.judge(posed, await steps.solve(posed, 1));

  return { ...answer, ...check, ...posed };
}

const MPS = `* Maximise 3·chairs + 2·tables + 10, with 2 ≤ chairs + tables ≤ 4.
NAME          SHOP
OBJSENSE
    MAX
ROWS
 N  profit
 L  wood
 G  orders
COLUMNS
    chairs    profit             3.0   wood               1.0
    chairs    orders             1.0
    tables    profit             2.0   wood               1.0
RHS
    RHS       wood               4.0   profit           -10.0
    RHS       orders             0.5
RANGES
    RNG       wood               2.0
BOUNDS
 UP BND       chairs             2.5
ENDATA
`;

const LP = `\\ The same.
Maximize
 profit: 3 chairs + 2 tables + 10
Subject To
 wood: chairs + tables <= 4
 least: chairs
   + tables >= 2
Bounds
 0.5 <= chairs <= 2.5
End
`;

const BEST = { x: [2.5, 1.5], objective: 20.5, names: ["chairs", "tables"] };

const mpsEnding = (lines) => MPS.replace("ENDATA", `${lines}\nENDATA`);
const lpEnding = (lines) => LP.replace("End", `${lines}\nEnd`);
const marked = MPS.replace("COLUMNS\n", "$& M 'MARKER' 'INTORG'\n").replace(
  "    tables",
  " M 'MARKER' 'INTEND'\n$&",
);

describe("a file gives its own model", () => {
  test.each([
    ["fixed MPS", MPS],
    ["free MPS", MPS.replace(/^ +/gm, "").replace(/ +/g, "\t")],
    ["MPS from Windows", MPS.replaceAll("\n", " \r\n")],
    ["MPS in lower case", MPS.toLowerCase()],
    ["the sense on its heading's line", MPS.replace("\n    MAX", " MAXIMIZE")],
    ["the sense in PuLP's comment", `*SENSE:Maximize\n${MPS.replace("OBJSENSE\n    MAX\n", "")}`],
    ["names that start as comments do", MPS.replaceAll(" RHS ", " *RHS* ")],
    ["sets without names", MPS.replace(/(?<= )(?:RHS|RNG|BND)/g, "   ")],
    [
      "a second free row",
      MPS.replace(" L  wood", " N  note\n$&").replace("RANGES", " RHS note 7\n$&"),
    ],
    ["OBJNAME", MPS.replace("ROWS", "OBJNAME profit\nROWS\n N  note")],
    ["notes after the end", `${MPS}IMPORTANCES\nchairs 2\n`],
    ["CPLEX LP", LP],
    ["LP from Windows", LP.replaceAll("\n", "\r\n")],
    [
      "LP's other spellings",
      LP.replace("Subject To", "s.t.")
        .replace("<= 4", "< 4")
        .replace(">=", "=>")
        .replace("3 c", "3c"),
    ],
    ["LP with empty sections", lpEnding("Generals\nSemi-Continuous")],
  ])("%s", async (_, file) => {
    expect(await run("lp", file)).toMatchObject({ verdict: "verified", result: BEST });
  });

  test.each([
    [MPS, "oak  a"],
    [MPS, "RANGES"],
    [LP, "inflow"],
    [LP, "nand"],
    [LP, "x[1,2]"],
    [LP, "stühle"],
  ])("a name is kept as it is written: %#", async (file, name) => {
    const { result } = await run("lp", file.replaceAll("chairs", name));

    expect(result).toMatchObject({ ...BEST, names: [name, "tables"] });
  });

  test.each([
    ["L", 2, [2, 4]],
    ["G", -2, [4, 6]],
    ["E", 2, [4, 6]],
    ["E", -2, [2, 4]],
  ])("a row of type %s with the range %d", async (type, width, bounds) => {
    const file = MPS.replace(" L  wood", ` ${type}  wood`).replace(/(RNG +wood).*/, `$1 ${width}`);
    const { problem } = await run("lp", file);

    expect([problem.rowLower[0], problem.rowUpper[0]]).toEqual(bounds);
  });

  test.each([
    [mpsEnding(" FR BND tables"), [null, null]],
    [mpsEnding(" UP BND tables -1\n MI BND tables"), [null, -1]],
    [mpsEnding(" FX BND tables 1.5D0"), [1.5, 1.5]],
    [lpEnding(" tables free"), [null, null]],
    [lpEnding(" -inf <= tables <= -1"), [null, -1]],
  ])("bounds %#", async (file, bounds) => {
    const { problem } = await run("lp", file);

    expect([problem.lower[1], problem.upper[1]]).toEqual(bounds);
  });

  test.each([marked, lpEnding("General\n chairs")])("whole variables %#", async (file) => {
    expect(await run("mip", file, { gap: 1e-3 })).toMatchObject({
      contract: { kind: "tolerance", bound: 1e-3 },
      verdict: "verified",
      detail: expect.stringContaining("HiGHS's own"),
      result: { x: [2, 2], objective: 20, bound: 20, names: BEST.names },
    });
  });

  test.each([
    mpsEnding("QUADOBJ\n chairs chairs -2\n chairs tables -0.5\n tables tables -1"),
    mpsEnding(
      "QMATRIX\n chairs chairs -2\n chairs tables -0.5\n tables chairs -0.5\n tables tables -1",
    ),
    LP.replace("+ 10", "+ [ -2 chairs^2 - chairs * tables - tables ^ 2 ] / 2 + 10"),
  ])("a quadratic objective %#", async (file) => {
    const { result, verdict } = await run("qp", file);

    expect(verdict).toBe("verified");
    expect(result.x).toEqual([expect.closeTo(8 / 7, 9), expect.closeTo(10 / 7, 9)]);
    expect(result.objective).toBeCloseTo(10 + 22 / 7, 9);
  });

  test("every constant of an objective counts", async () => {
    expect((await run("lp", LP.replace("3 chairs", "-4 + 3 chairs"))).result.objective).toBe(16.5);
  });

  test.each([
    ["infeasible", LP.replace(">= 2", ">= 5")],
    ["unbounded", LP.replace("+ tables <= 4", "<= 4")],
  ])("or that it is %s", async (status, file) => {
    expect(await run("lp", file)).toMatchObject({ status, verdict: "verified" });
  });
});

test.each([
  ["", "The file is empty"],
  ["name,cost\nchairs,3\n", "starts neither MPS nor CPLEX LP"],
  ["hello", "starts neither MPS nor CPLEX LP"],
  [MPS.slice(0, MPS.indexOf("BOUNDS")), "has no ENDATA"],
  [MPS.replace("3.0", "3,5"), "Line 10 of the file has `3,5` where a number belongs"],
  [MPS.replace("3.0", "NaN"), "`NaN` where a number belongs"],
  [MPS.replace("chairs    orders", "chairs    odrers"), "`odrers`, which is not in ROWS"],
  [MPS.replace("chairs    orders", "chairs    wood  "), "duplicate"],
  [MPS.replace("RHS       orders", "RHS2      orders"), "a second set of RHS"],
  [MPS.replace(/orders +1.0/, "orders 1e-20"), "cannot be read whole"],
  [mpsEnding(" UP BND tables -1"), "a negative upper bound and no lower one"],
  [mpsEnding(" UP BND stools 1"), "`stools`, which is not in COLUMNS"],
  [mpsEnding(" SC BND tables 3"), "semi-continuous"],
  [mpsEnding("SOS\n S1 SOS s 1"), "special ordered sets"],
  [mpsEnding("QCMATRIX wood\n chairs chairs 1"), "quadratic constraints"],
  [MPS.replace("COLUMNS", "LAZYCONS\n L  late\nCOLUMNS"), "lazy constraints"],
  [`${MPS}NAME SHOP\nQUADOBJ\n chairs chairs -2\nENDATA`, "goes on after ENDATA"],
  [mpsEnding("QUADOBJ\n chairs chairs -2"), "Run `qp`"],
  [marked, "such as `chairs`. Run `mip`"],
  [LP.replace("End", ""), "has no `End`"],
  [LP.replace("+ 10", "+ chairs"), "`chairs` twice in the objective"],
  [LP.replace("3 chairs", "3,5 chairs"), "needs a sign before `chairs`"],
  [LP.replace("<= 4", "+ 1 <= 4"), "Line 5 of the file needs variables on the left"],
  [LP.replace("<= 4", "<= 4 + chairs"), "Line 5 of the file needs variables on the left"],
  [LP.replace("wood:", "wood: 1 <="), "Line 5 of the file needs variables on the left"],
  [LP.replace("wood:", "wood: b = 1 ->"), "indicator"],
  [lpEnding("Semi-continuous\n chairs"), "`Semi-continuous`, which is not supported"],
  [lpEnding(" <= <="), "not valid CPLEX LP"],
])("a file that would be misread is refused: %#", async (file, cause) => {
  await expect(run("lp", file)).rejects.toThrow(cause);
});

test("the JSON cannot overrule the file, and other solvers take none", async () => {
  await expect(run("lp", LP, { sense: "minimize" })).rejects.toThrow("The file fills sense");
  await expect(run("tsp", LP)).rejects.toThrow("This solver takes no file");
});
