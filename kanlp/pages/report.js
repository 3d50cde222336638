"use strict";
// Every string from the data goes into the page as a text node, and never as markup.

const PAGE = 10, LINKS = 30, LABEL = 46;
const BLUE = "#2563a8", RED = "#b5402f", GREY = "#d5dbe3";
const COLOURS = [BLUE, RED, "#2e8b57", "#d98e04", "#7b4fb3", "#008b9a"];
const SVG = new Set(["svg", "path", "text", "line", "circle", "title"]);

function make(tag, attributes, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const count = number => number == null ? "\u2013" : number.toLocaleString("en");
const cut = text => text.length > LABEL ? "\u2026" + text.slice(1 - LABEL) : text;
const distinct = values => [...new Set(values)];

function percent(share) {
  if (share == null) return "\u2013";
  if (share > 0.999 && share < 1) return ">99.9%";
  return share > 0 && share < 0.0001 ? "<0.01%" : Number((100 * share).toPrecision(3)) + "%";
}

// A menu of some labels above whatever `draw` makes of the chosen one's place.
function chooser(labels, draw) {
  const shown = make("div", {}, draw(0));
  const onchange = event => shown.replaceChildren(draw(event.target.selectedIndex));
  const menu = make("select", {onchange, "aria-label": "Choose what to show"}, labels.map(label => make("option", {}, label)));
  return [labels.length > 1 && make("div", {class: "controls"}, menu), shown];
}

// Only one page of items is ever in the document, so their number does not matter.
function pager(shown, draw, noun) {
  let items = [], start = 0;
  const place = make("span", {class: "count", "aria-live": "polite"});
  const turn = by => make("button", {onclick: () => show(start + by)}, by < 0 ? "Previous" : "Next");
  const back = turn(-PAGE), on = turn(PAGE);
  function show(first) {
    const end = Math.min((start = first) + PAGE, items.length);
    shown.replaceChildren(...items.slice(start, end).map(draw));
    place.textContent = end ? `${count(start + 1)} to ${count(end)} of ${count(items.length)}` : `No ${noun} match.`;
    back.disabled = !start;
    on.disabled = end === items.length;
    back.hidden = on.hidden = items.length <= PAGE;
  }
  return {controls: make("div", {class: "controls"}, back, on, place), set(all) { items = all; show(0); }};
}

// A box whose words must all occur in an item's text.
function searcher(items, textOf, changed, placeholder) {
  const texts = items.map(item => textOf(item).toLowerCase());
  const oninput = event => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    changed(items.filter((_, n) => words.every(word => texts[n].includes(word))));
  };
  return make("input", {type: "search", placeholder, "aria-label": placeholder, oninput});
}

function ruleRow(rule) {
  const labels = rule.exception ? ["Not known, as it says: ", "Known all the same: "] : ["Example: ", "Counter-example: "];
  return make("tr", {},
    make("td", {}, rule.exception && make("span", {class: "badge"}, "exception"), rule.english, make("code", {}, rule.rule),
      rule.cases.map((text, n) => text && make("small", {}, labels[n], text))),
    make("td", {}, percent(rule.probability)), make("td", {}, percent(rule.precision)), make("td", {}, count(rule.support)));
}

function staircase(curve) {
  const top = curve.steps.reduce((most, [, y]) => Math.max(most, y), 1e-12), width = 200 / curve.steps.length;
  const height = y => 100 - 80 * y / top, colour = curve.exception ? RED : BLUE;
  const d = curve.steps.map(([, y], n) => `${n ? "V" : "M20 "}${height(y)}H${20 + width * (n + 1)}`).join("");
  return make("figure", {},
    make("svg", {viewBox: "0 0 240 122", role: "img"},
      make("path", {d: d + "V100H20Z", fill: colour, opacity: 0.12}), make("path", {d, fill: "none", stroke: colour, "stroke-width": 2}),
      make("text", {x: 20, y: 12}, `${curve.exception ? "takes away" : "gives"} up to ${percent(top)}`),
      curve.steps.map(([x], n, all) => (all.length < 8 || (all.length - n) % 2 > 0) && make("text", {x: 20 + width * (n + 0.5), y: 116, "text-anchor": "middle"}, x))),
    curve.body);
}

function linkDiagram(links) {
  const sides = [distinct(links.map(link => link.from)), distinct(links.map(link => link.to))];
  const height = 26 * Math.max(...sides.map(side => side.length), 2);
  const place = (side, name) => height * (sides[side].indexOf(name) + 0.5) / sides[side].length;
  const strongest = Math.max(...links.map(link => link.weight), 1e-12);
  const lines = links.map(link => {
    const [a, b] = [place(0, link.from), place(1, link.to)].map(y => y + 7 * link.exception);
    const style = {fill: "none", stroke: link.exception ? RED : BLUE, opacity: 0.45, "stroke-width": 1 + 7 * link.weight / strongest};
    const tip = `${link.to} reads ${link.from} in ${count(link.rules)} ${link.exception ? "exceptions" : "rules"}`;
    return make("path", {d: `M340 ${a}C500 ${a} 500 ${b} 660 ${b}`, ...style}, make("title", {}, tip));
  });
  const nodes = sides.map((names, side) => names.map(name => [
    make("circle", {cx: side ? 660 : 340, cy: place(side, name), r: 4, fill: "#1b2a41"}),
    make("text", {x: side ? 672 : 328, y: place(side, name) + 4, "text-anchor": side ? "start" : "end"}, cut(name), make("title", {}, name)),
  ]));
  return make("svg", {viewBox: `0 0 1000 ${height}`, role: "img"}, lines, nodes);
}

// Flat at each word, so that every peak lies at one.
function wordChart(basis, chosen) {
  const reach = Math.max(...chosen.flatMap(word => word.values.map(Math.abs)), 1), step = 940 / Math.max(basis.length - 1, 1);
  const x = n => 50 + step * n, y = value => 130 - 115 * value / reach;
  const path = values => values.map((v, n) =>
    n ? `C${x(n - 0.6)} ${y(values[n - 1])} ${x(n - 0.4)} ${y(v)} ${x(n)} ${y(v)}` : `M${x(0)} ${y(v)}`).join("");
  return make("div", {},
    chosen.map(word => make("span", {class: "key", style: `color: ${word.colour}`}, word.name)),
    make("svg", {viewBox: "0 0 1000 330", role: "img"},
      basis.map((word, n) => [
        make("line", {x1: x(n), x2: x(n), y1: 10, y2: 250, stroke: "#eef1f5"}),
        make("text", {transform: `translate(${x(n) + 3} 260) rotate(-55)`, "text-anchor": "end"}, word)]),
      make("line", {x1: 50, x2: 990, y1: 130, y2: 130, stroke: GREY}),
      chosen.map(word => make("path", {d: path(word.values), fill: "none", stroke: word.colour, "stroke-width": 2.5}))));
}

const views = {
  overview: ({tiles, text}) => [
    make("div", {class: "tiles"}, tiles.map(([label, value]) => make("div", {}, make("b", {}, value), make("small", {}, label)))),
    make("p", {class: "lines"}, text),
  ],

  table: ({header, rows}) => make("table", {},
    make("tr", {}, header.map(cell => make("th", {}, cell))),
    rows.map(row => make("tr", {}, row.map(cell => make("td", {}, cell))))),

  picture: (png, title) => make("img", {src: "data:image/png;base64," + png, alt: title}),

  rules(rules) {
    const body = make("tbody", {}), pages = pager(body, ruleRow, "rules"), targets = distinct(rules.map(rule => rule.target));
    let found = rules, target = null, key = null, sign = 1;
    function update() {
      const shown = found.filter(rule => target === null || rule.target === target);
      pages.set(key ? shown.sort((a, b) => sign * ((b[key] ?? -1) - (a[key] ?? -1))) : shown);
    }
    const heads = [["Strength", "probability"], ["Holds in", "precision"], ["Cases", "support"]].map(([label, field]) => {
      const head = make("th", {}, make("button", {onclick() {
        sign = key === field ? -sign : 1;
        key = field;
        heads.forEach(other => other.removeAttribute("aria-sort"));
        head.setAttribute("aria-sort", sign > 0 ? "descending" : "ascending");
        update();
      }}, label));
      return head;
    });
    const textOf = rule => [rule.english, rule.rule, ...rule.cases].join(" ");
    const search = searcher(rules, textOf, some => { found = some; update(); }, "Search the rules");
    const onchange = event => { target = targets[event.target.selectedIndex - 1] ?? null; update(); };
    const menu = make("select", {onchange, "aria-label": "Conclusion"}, ["All conclusions", ...targets].map(name => make("option", {}, name)));
    update();
    return [
      make("div", {class: "controls"}, search, targets.length > 1 && menu),
      make("table", {}, make("thead", {}, make("tr", {}, make("th", {}, "Rule"), heads)), body), pages.controls,
    ];
  },

  proofs(facts) {
    const list = make("div", {});
    // The terminal's "rule 1" would be read here as the first rule, and not as a certain one.
    const worded = text => text.replace(/^(rule|exception) (\S+) {2}/, (_, kind, p) => `${kind} of strength ${percent(Number(p))}: `);
    const line = text => make("p", {class: text.startsWith(" ") ? "ground" : "reason"}, worded(text.trim()));
    const draw = fact => make("details", {}, make("summary", {}, make("b", {}, percent(fact.probability)), fact.text), fact.proof.split("\n").map(line));
    const pages = pager(list, draw, "facts");
    pages.set(facts);
    list.firstChild.open = true;
    return [make("div", {class: "controls"}, searcher(facts, fact => fact.text, pages.set, "Search the new facts")), list, pages.controls];
  },

  curves: groups => chooser(groups.map(group => group.target), n => make("div", {},
    groups.length < 2 && make("p", {}, "For: ", groups[n].target), make("div", {class: "cards"}, groups[n].curves.map(staircase)))),

  matrices: matrices => chooser(matrices.map(matrix => matrix.label), n => {
    const {columns, values} = matrices[n];
    const cell = value => make("td", {style: `background: rgb(37 99 168 / ${value}); color: ${value > 0.55 ? "white" : "inherit"}`},
      value >= 0.05 && value.toFixed(2));
    return make("table", {}, matrices.length < 2 && make("caption", {}, "For: ", matrices[n].label),
      make("tr", {}, make("th", {}, "Condition"), values[0].map((_, row) => make("th", {}, row + 1))),
      columns.map((name, c) => make("tr", {}, make("td", {}, make("code", {}, name)), values[c].map(cell))));
  }),

  graph(links) {
    const names = distinct(links.flatMap(link => [link.to, link.from])).sort();
    const all = links.length > LINKS ? `The ${LINKS} strongest links` : "All links";
    const around = name => links.filter(link => name === undefined || link.from === name || link.to === name);
    return chooser([all, ...names], n => linkDiagram(around(names[n - 1]).slice(0, LINKS)));
  },

  words({groups, first}) {
    const charts = make("div", {}), note = make("small", {"aria-live": "polite"});
    const places = groups.map(group => new Map(group.words.map((word, n) => [word.toLowerCase(), n])));
    const bytes = groups.map(group => Int8Array.from(atob(group.values), letter => letter.charCodeAt(0)));
    function draw(text) {
      const typed = distinct(text.toLowerCase().split(/[\s,]+/).filter(Boolean));
      const groupOf = word => places.findIndex(known => known.has(word));
      const missing = typed.filter(word => groupOf(word) < 0);
      note.textContent = missing.length ? `Not in this page: ${missing.join(", ")}. Words are listed in their base form.` : "";
      charts.replaceChildren(...groups.flatMap(({basis}, g) => {
        const chosen = typed.filter(word => groupOf(word) === g).map(name => {
          const start = places[g].get(name) * basis.length;
          return {name, colour: COLOURS[typed.indexOf(name) % COLOURS.length], values: [...bytes[g].subarray(start, start + basis.length)]};
        });
        return chosen.length ? [wordChart(basis, chosen)] : [];
      }));
    }
    draw(first);
    const box = make("input", {value: first, "aria-label": "Words to compare", oninput: event => draw(event.target.value)});
    return [make("div", {class: "controls"}, box), note, charts];
  },
};

JSON.parse(document.getElementById("data").textContent).forEach(({view, data, title}, n) => {
  document.getElementById(`section-${n + 1}`).append(make("div", {}, views[view](data, title)));
});
