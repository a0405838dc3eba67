import type { VNode } from "preact";
import type { OperationName } from "../client.js";
import type { Route } from "../route.js";
import { AlertsPage } from "./alerts.js";
import { CalibrationPage } from "./calibration.js";
import { ChangesPage } from "./changes.js";
import { CellPage } from "./memory/cell.js";
import { SearchPage } from "./memory/search.js";
import { UnsettledPage } from "./memory/unsettled.js";
import { WritePage } from "./memory/write.js";
import { BoardPage } from "./releases/board.js";
import { CommitPage } from "./releases/commit.js";
import { FlakyPage } from "./releases/flaky.js";
import { GatePage } from "./releases/gate.js";
import { WallPage } from "./releases/wall.js";
import { ReviewsPage } from "./reviews.js";

interface Page {
  path: string;
  /** Its name in the menu, or else the path of the page there that it belongs under. */
  name?: string;
  under?: string;
  layout?: "full" | "wall";
  needs: OperationName;
  View(route: Route): VNode;
}

export const PAGES: Page[] = [
  { path: "", name: "Gates", layout: "full", needs: "program.board", View: BoardPage },
  { path: "wall", under: "", layout: "wall", needs: "program.board", View: WallPage },
  { path: "gate", under: "", needs: "release.commits", View: GatePage },
  { path: "commit", under: "", needs: "release.show", View: CommitPage },
  { path: "flaky", name: "Flaky tests", needs: "checker.flaky", View: FlakyPage },
  { path: "search", name: "Notes", needs: "search", View: SearchPage },
  { path: "cell", under: "search", needs: "explain", View: CellPage },
  { path: "write", under: "search", needs: "remember", View: WritePage },
  { path: "unsettled", name: "Unsettled", needs: "unsettled", View: UnsettledPage },
  { path: "reviews", name: "Reviews", needs: "review.list", View: ReviewsPage },
  { path: "changes", name: "Changes", needs: "rollback.list", View: ChangesPage },
  { path: "calibration", name: "Calibration", needs: "calibration", View: CalibrationPage },
  { path: "alerts", name: "Alerts", needs: "alert.deliveries", View: AlertsPage },
];
