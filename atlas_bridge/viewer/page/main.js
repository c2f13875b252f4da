// Where the page starts.

import { App } from "./app.js";
import { byId } from "./dom.js";
import { startKeyboard } from "./keyboard.js";
import { startMinimap } from "./minimap.js";
import { startNotices } from "./notices.js";
import { startPanel } from "./panel.js";
import { startPointing } from "./pointing.js";
import { startSearch } from "./search.js";
import { Source } from "./source.js";
import { startToolbar } from "./toolbar.js";

const app = new App(new Source(JSON.parse(byId("data").textContent)));
for (const start of [startNotices, startPanel, startPointing, startSearch, startMinimap]) start(app);
startKeyboard(app, startToolbar(app));
app.follow();
