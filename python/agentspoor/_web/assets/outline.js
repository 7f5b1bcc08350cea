// The outline: the person's prompts and the tree of agents.
"use strict";

class Outline {
  constructor({ prompts, agents }, go) {
    this.prompts = prompts;
    this.promptButtons = prompts.map((row) => {
      const { text = "", time } = row.event;
      return h(
        "button",
        { title: oneLine(text, 400), onclick: () => go(row) },
        h("small", row.ordinal),
        h("span.grow", oneLine(text, 160) || "No text"),
        time != null && h("small", clock(time).slice(0, 5)),
      );
    });
    const items = this.promptButtons.map((button) => h("li", button));
    fill($("prompts"), items.length ? items : h("li", h("p.soft", "No prompt is recorded.")));
    fill($("prompts-heading"), `Prompts · ${number(prompts.length)}`);

    this.agentButtons = new Map();
    fill(
      $("agents"),
      agents.map((agent) => this.drawAgent(agent, go)),
    );
    fill($("agents-heading"), `Agents · ${number(agents.length)}`);
    $("all-agents").hidden = agents.length < 2;
  }

  drawAgent(agent, go) {
    const unlinked = agent.header && !agent.spawner && !agent.starter;
    const title = [agent.label, agent.type, agent.id, unlinked && "Its spawning call is not known"];
    const button = h(
      "button",
      { title: title.filter(Boolean).join("\n"), onclick: () => go(agent) },
      h("span.clip.grow", agent.label),
      unlinked && h("small", "unlinked"),
      agent.failures > 0 &&
        h("small.bad", { title: "Calls that failed or were denied" }, `✕${number(agent.failures)}`),
      h("small", { title: "Tool calls" }, number(agent.callCount)),
    );
    this.agentButtons.set(agent, button);
    const item = h(agent.spawner ? "li.nested" : "li", button);
    item.style.setProperty("--depth", Math.min(Math.max(agent.depth - 1, 0), DEEPEST_RAIL));
    return item;
  }

  point(row) {
    let top = row.agent;
    while (top.spawner && top.parent.parent) top = top.parent;
    // An agent that no call is known to have spawned stands under no prompt.
    const adrift = top.parent && !top.spawner;
    const prompt = firstIndex(this.prompts, (one) => one.index > row.index) - 1;
    markHere($("prompts"), adrift ? null : this.promptButtons[prompt]);
    markHere($("agents"), this.agentButtons.get(row.agent));
  }
}

/** Mark one entry of a scrolling list and keep it in view. */
function markHere(list, entry) {
  const old = list.querySelector(".here");
  if (old === entry) return;
  old?.classList.remove("here");
  if (!entry) return;
  entry.classList.add("here");
  const above = entry.offsetTop - list.scrollTop;
  if (above < entry.offsetHeight || above + entry.offsetHeight > list.clientHeight) {
    list.scrollTop = entry.offsetTop - (list.clientHeight - entry.offsetHeight) / 2;
  }
}
