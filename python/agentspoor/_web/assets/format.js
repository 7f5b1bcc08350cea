// Numbers, times and places as people read them. Times are in the reader's zone.
"use strict";

const NUMBERS = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const number = (count) => NUMBERS.format(count);
const compact = (count) => COMPACT.format(count);
const plural = (count, noun, nouns = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : nouns}`;
const two = (value) => String(value).padStart(2, "0");

function day(time) {
  const date = new Date(time);
  return `${String(date.getFullYear()).padStart(4, "0")}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

function clock(time) {
  const date = new Date(time);
  return `${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`;
}

const minute = (time) => `${day(time)} ${clock(time).slice(0, 5)}`;
const moment = (time) => `${day(time)} ${clock(time)}`;
const utc = (time) => new Date(time).toISOString();

function zoned(time) {
  const parts = new Intl.DateTimeFormat("en", { timeZoneName: "short" }).formatToParts(
    new Date(time),
  );
  return `${minute(time)} ${parts.find((part) => part.type === "timeZoneName").value}`;
}

function duration(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (milliseconds < 9950) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (seconds < 60) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  if (hours < 48) return `${hours} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log10(bytes || 1) / 3), units.length - 1);
  return `${(bytes / 1000 ** step).toFixed(step ? 1 : 0)} ${units[step]}`;
}

/** One line of at most `width` characters, ending in an ellipsis if it was cut. */
function oneLine(text, width = 240) {
  const line = text
    .slice(0, width * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > width || text.length > width * 4 ? `${line.slice(0, width - 1)}…` : line;
}

const place = (path, line) => (line == null ? path : `${path}:${line}`);
const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
