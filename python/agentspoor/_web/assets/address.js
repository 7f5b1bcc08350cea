// Links to single events. An address names an event by what the transcript records
// (agent, call id, line), so it still holds in a later replay of a session that has grown.
"use strict";

function rowsAt(conversation, files, address) {
  const agent = conversation.byId.get(address.get("agent"));
  if (!agent) return [];
  const tests = {
    call: (event, id) => event.call === id,
    line: (event, line) => event.line === Number(line),
    path: (event, path) => files[event.file] === path,
    time: (event, time) => event.time === Date.parse(time),
    type: (event, type) => event.type === type,
  };
  const asked = [...address].filter(([name]) => Object.hasOwn(tests, name));
  if (!asked.length) return agent.header ? [agent.header] : [];
  const fits = (event) => asked.every(([name, value]) => tests[name](event, value));
  return agent.own.filter((row) => fits(row.event) || row.results.some(fits));
}

/** The row that an address names. With `find`, one that holds that text comes first. */
function resolve(conversation, files, address) {
  const rows = rowsAt(conversation, files, address);
  const pattern = literal(address.get("find"));
  if (address.has("n") || !pattern) return rows[Number(address.get("n") ?? 1) - 1];
  return rows.find((row) => rowMatches(row, pattern)) ?? (rows.length === 1 ? rows[0] : undefined);
}

function addressOf(conversation, files, row) {
  const { event } = row;
  const address = new URLSearchParams(row.agent.id === null ? {} : { agent: row.agent.id });
  if (event.call) address.set("call", event.call);
  else if (event.line != null) address.set("line", event.line);
  else if (event.type) address.set("type", event.type);
  const position = rowsAt(conversation, files, address).indexOf(row);
  if (position > 0) address.set("n", position + 1);
  return `#${address}`;
}
