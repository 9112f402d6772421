const BASE = `
:root { color-scheme: light dark; --page: #f7f7f5; --card: #fff; --well: #f2f2ef; --ink: #1d2024; --soft: #5b616a; --line: #dcddd8;
  --pass: #15703b; --partial: #8a5a00; --fail: #b42323; --link: #1c56c0; --mark: #ffeeab; --added: #dcf3e2; --removed: #fbe2e0; --warned: #fbefd2;
  --sans: system-ui, -apple-system, "Segoe UI", sans-serif; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
@media (prefers-color-scheme: dark) {
  :root { --page: #131518; --card: #1b1e22; --well: #262a30; --ink: #e6e8eb; --soft: #a2a9b3; --line: #363b42;
    --pass: #63ce8b; --partial: #e5b454; --fail: #ff8b82; --link: #8ab4ff; --mark: #574510; --added: #1c3a28; --removed: #482524; --warned: #3b3017; }
}
* { box-sizing: border-box; } [hidden] { display: none !important; } [id] { scroll-margin-top: 1rem; }
body { margin: 0 auto; max-width: 74rem; padding: 1.75rem 1rem 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 var(--sans); overflow-wrap: anywhere; }
footer { margin: 2.5rem 0 2rem; }
h1 { font-size: clamp(1.25rem, 3.6vw, 1.7rem); line-height: 1.25; margin: 0 0 .2rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .6rem; }
h3 { font-size: .95rem; margin: 0; } header h2 { margin-top: 1rem; }
p, ul { margin: .3rem 0; } ul { padding-left: 1.1rem; }
a { color: var(--link); text-underline-offset: 2px; } :focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
pre, code { font: .82rem/1.45 var(--mono); }
pre { background: var(--well); border-radius: 6px; margin: .3rem 0 .5rem; padding: .5rem .65rem; white-space: pre-wrap; }
button, input, select, textarea { background: var(--card); border: 1px solid var(--line); border-radius: 6px; color: inherit; font: inherit; padding: .3rem .65rem; }
button, summary { cursor: pointer; } button.primary { background: var(--link); border-color: var(--link); color: var(--card); font-weight: 600; }
button[aria-pressed=true] { background: var(--ink); border-color: var(--ink); color: var(--card); }
.soft { color: var(--soft); } .small { font-size: .85rem; } .number { font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
.pass, .better { color: var(--pass); } .partial { color: var(--partial); } .fail, .worse { color: var(--fail); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: .9rem 1rem; }
.card + .card { margin-top: .6rem; }
.banner, .notice { background: var(--warned); border-radius: 6px; font-size: .9rem; margin: .4rem 0; padding: .4rem .7rem; } .banner { margin: 0 0 .9rem; }
.badge { display: inline-block; border: 1px solid; border-radius: 5px; font-size: .72rem; font-weight: 650; padding: .05rem .4rem; text-align: center; white-space: nowrap; }
.badge.unmeasured, .badge.skipped, .badge.error { border-style: dashed; color: var(--soft); }
.badge.plain { border-color: transparent; background: var(--well); color: var(--soft); }
.badge.unverified { border-style: dotted; color: var(--partial); }
.term { background: none; border: 0; border-radius: 0; cursor: help; padding: 0; text-decoration: underline dotted; text-underline-offset: 3px; }
[popover] { background: var(--ink); border: 0; border-radius: 8px; color: var(--card); font-size: .9rem; margin: auto; padding: .7rem .9rem; width: min(22rem, 100vw - 2rem); }
@supports (position-area: bottom) { [popover] { inset: auto; margin: .4rem .5rem; position-area: bottom span-all; position-try-fallbacks: flip-block; } }
.scroll { overflow-x: auto; } .tables tbody th { white-space: nowrap; } .tables { align-items: start; display: flex; flex-wrap: wrap; font-size: .9rem; gap: 0 2.5rem; }
table { border-collapse: collapse; margin: .3rem 0 .8rem; overflow-wrap: normal; } caption { font-weight: 600; text-align: left; }
th, td { border-bottom: 1px solid var(--line); padding: .3rem .7rem; text-align: left; }
tbody th, tfoot th { font-weight: 400; } thead th { color: var(--soft); font-size: .8rem; }
td.right { background: var(--added); } td.wrong { background: var(--removed); font-weight: 650; }
.tabs { display: flex; flex-wrap: wrap; gap: .25rem; }
.tabs > * { border: 1px solid var(--line); border-radius: 6px; color: var(--soft); cursor: pointer; font-size: .85rem; padding: .2rem .55rem; text-decoration: none; white-space: nowrap; }
.js .tabs > [aria-current=true], .tabs > :has(:checked) { background: var(--ink); border-color: var(--ink); color: var(--card); }
.tabs input { opacity: 0; position: absolute; } .tabs > :has(:focus-visible) { outline: 2px solid var(--link); outline-offset: 2px; }
`;

const SUMMARY = `
.answer, .results { background: var(--line); display: grid; gap: 1px; grid-template-columns: minmax(0, 1fr); } .answer { margin: .9rem 0 .6rem; overflow: hidden; padding: 0; }
.answer > :not(.results), .results > * { background: var(--card); margin: 0; padding: .65rem 1rem; }
.result { align-items: baseline; display: grid; gap: 0 1rem; grid-template-columns: minmax(0, 15rem) minmax(0, 1fr); }
.result > * { font-size: 1.05rem; margin: 0; } .result > a { color: inherit; font-weight: 650; justify-self: start; text-decoration-color: var(--line); }
.next pre { margin-bottom: 0; user-select: all; }
.attention { padding: 0; } .attention > details + details { border-top: 1px solid var(--line); }
.attention > details > summary { font-size: .95rem; font-weight: 600; padding: .5rem 1rem; } .attention > details > :not(summary) { margin: 0 1rem .7rem 2rem; }
.more:not([open]) { display: inline-block; margin-left: .3rem; } .more > summary { color: var(--soft); }
.attention li + li { margin-top: .25rem; }
.plot { align-items: center; display: grid; gap: .15rem 1rem; grid-template-columns: minmax(5rem, 2fr) minmax(6rem, 4fr) auto; }
.plot svg { display: block; height: 20px; overflow: visible; width: 100%; } .plot .whole { font-weight: 650; }
svg line, svg polyline { fill: none; stroke: currentColor; stroke-linecap: round; stroke-width: 2; } svg circle { fill: currentColor; }
svg .rule { stroke: var(--line); stroke-width: 1; } svg .zero { stroke: var(--soft); stroke-width: 1; } svg text { fill: var(--soft); font-size: 11px; }
.trend { color: var(--link); display: block; height: 130px; overflow: visible; width: 100%; }
.review { bottom: .6rem; pointer-events: none; position: sticky; z-index: 2; }
.review > div { align-items: start; background: var(--card); border: 1px solid var(--link); border-radius: 10px; box-shadow: 0 4px 20px #0003;
  display: flex; gap: 1rem; justify-content: space-between; margin-left: auto; max-width: 36rem; padding: .6rem .9rem; pointer-events: auto; width: fit-content; }
.review button { flex: none; } .review ul { max-height: 35vh; overflow-y: auto; white-space: pre-line; }
.patch { overflow: hidden; padding: 0; } .patch details + details { border-top: 1px solid var(--line); }
.patch summary, .patch p { font-size: .85rem; margin: 0; padding: .4rem .8rem; } .patch :focus-visible { outline-offset: -2px; }
.lines { font: .82rem/1.5 var(--mono); max-height: min(22rem, 50vh); overflow-y: auto; white-space: pre-wrap; }
.hunk { border-top: 1px dashed var(--line); } .hunk > div { padding: 0 .6rem 0 7ch; } .hunk > [data-line] { text-indent: -7ch; }
.hunk > ::before { color: var(--soft); content: attr(data-line); display: inline-block; padding-right: 1ch; text-align: right; text-indent: 0; width: 5ch; }
.hunk :is(ins, del) { background: color-mix(in srgb, var(--pass) 28%, transparent); text-decoration: none; } .hunk del { background: color-mix(in srgb, var(--fail) 28%, transparent); }
`;

const CASES = `
.filter { align-items: center; display: none; flex-wrap: wrap; gap: .5rem; margin-bottom: .6rem; } .js .filter { display: flex; }
.filter [type=search] { flex: 1 1 16rem; min-width: 0; } .filter select { max-width: 100%; } .filter label { font-size: inherit; padding: .3rem .65rem; } .filter output:empty { display: none; }
.filter .noted:not(.offered, :has(:checked)) { display: none; }
.case-list > :is(h3, summary) { font-size: .95rem; font-weight: 650; margin: 1rem 0 .4rem; }
.case[open] > summary { background: var(--card); border-bottom: 1px solid var(--line); border-radius: 10px 10px 0 0; position: sticky; top: 0; z-index: 2; }
.body * { scroll-margin-top: calc(var(--row, 4rem) + 3.5rem); } .body [id] { scroll-margin-top: 40vh; } .body .trial { scroll-margin-top: 62vh; }
.body [popovertarget=term-flipped] { background: var(--warned); border-radius: 5px; font-weight: 650; padding: 0 .4rem; }
.case { background: var(--card); border: 1px solid var(--line); border-radius: 10px; margin: .35rem 0; }
.case.unmeasured { border-style: dashed; } .case[open] { margin-bottom: 1rem; }
.case > summary { align-items: center; border-radius: 10px; display: grid; gap: 0 .7rem; grid-template-columns: .6rem 5rem minmax(0, 1fr) auto auto; padding: .5rem 1rem; }
.case > summary:hover { background: var(--well); } .case > summary::-webkit-details-marker { display: none; }
.case > summary::before { border: solid var(--soft); border-width: 0 1.5px 1.5px 0; content: ""; height: .4rem; rotate: -45deg; width: .4rem; } .case[open] > summary::before { rotate: 45deg; }
.name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--soft); } .name b { color: var(--ink); margin-right: .3rem; } .case[open] .name { -webkit-box-orient: vertical; -webkit-line-clamp: 2; display: -webkit-box; white-space: normal; }
.flags { display: flex; flex-wrap: wrap; gap: .25rem; }
.scores { color: var(--soft); display: flex; font-size: .85rem; font-variant-numeric: tabular-nums; gap: .7rem; white-space: nowrap; }
.case-list:has(.scores > :nth-child(2)) .scores { min-width: 13.2rem; }
.scores b { color: var(--ink); display: inline-block; font-size: .95rem; min-width: 2.9rem; text-align: right; }
.body { padding: .7rem 1rem; } .reason { font-weight: 600; }
pre.said, pre.given { background: none; border-radius: 0; font: inherit; padding: 0; }
pre.given { border-left: 3px solid var(--line); max-height: 14rem; overflow-y: auto; padding-left: .65rem; }
.assertions { font-size: .9rem; margin: .4rem 0 1.2rem; min-width: min(100%, 52rem); } .assertions th:first-child { overflow-wrap: anywhere; padding-left: 0; }
.assertions td { width: 12rem; } .assertions tfoot { color: var(--soft); font-size: .85rem; } .assertions tfoot tr:first-child > * { color: var(--ink); font-size: .9rem; font-weight: 650; }
.assertions tfoot tr > * { border: 0; padding-block: .2rem 0; }
.sign { border-radius: 5px; display: inline-block; font-weight: 650; height: 1.5rem; line-height: 1.5rem; margin: 1px 3px 1px 0; text-align: center; text-decoration: none; width: 1.5rem; }
.sign.pass { background: var(--added); } .sign.fail { background: var(--removed); } .sign.partial { background: var(--warned); }
.sign.uncounted, .sign.skipped, .sign.error { background: var(--well); color: var(--soft); }
.arms { display: grid; gap: 1.5rem; grid-auto-columns: minmax(0, 1fr); grid-auto-flow: column; } .arm-switch { display: none; }
@media (width > 46rem) { .js .arm { display: grid; gap: 0; grid: subgrid / minmax(0, 1fr); grid-row: span 2; } .arms { row-gap: 0; } }
.arm-head > p { width: 100%; } .arm-head { align-content: start; align-items: center; display: flex; flex-wrap: wrap; gap: .3rem .8rem; justify-content: space-between; }
.js .trial:not(.shown) { display: none; } :root:not(.js) .trial + .trial { border-top: 1px solid var(--line); margin-top: 1rem; }
.output { border: 1px solid var(--line); border-radius: 8px; margin: .4rem 0; padding: .6rem .85rem; } .view { clear: both; max-height: 32rem; overflow-y: auto; }
.file { position: relative; } .file > summary { margin-right: 2.8rem; } .file > summary:only-child { cursor: default; list-style: none; } .file > .view { margin-top: .3rem; } * + .file { border-top: 1px solid var(--line); margin-top: .6rem; padding-top: .5rem; }
.file img { background: #fff; border: 1px solid var(--line); display: block; margin: .4rem 0; max-width: 100%; }
.save { font-size: .85rem; position: absolute; right: 0; top: .1rem; } * + .file > .save { top: .6rem; } .save:not([href]) { display: none; }
.view-switch { color: var(--soft); float: right; font-size: .75rem; margin: .25rem 0 .2rem .6rem; padding: .05rem .45rem; position: relative; }
.preview iframe { background: #fff; border: 1px solid var(--line); border-radius: 6px; display: block; height: 20rem; width: 100%; }
dialog[open] { background: var(--page); border: 0; display: flex; flex-direction: column; height: 100%; max-height: none; max-width: none; padding: 0; width: 100%; }
dialog p { padding-inline: .5rem; } dialog iframe { background: #fff; border: 0; flex: 1; }
.note textarea { display: block; field-sizing: content; font-size: .9rem; resize: vertical; width: 100%; }
.verdicts { font-size: .9rem; list-style: none; margin: .6rem 0; padding: 0; }
.verdicts li { align-items: baseline; border-radius: 6px; display: grid; gap: .6rem; grid-template-columns: 3.7rem minmax(0, 1fr); padding: .35rem 0; }
.verdicts q { color: var(--soft); display: block; font-size: .85rem; } .verdicts q a { color: inherit; } .verdicts .term, .assertions tbody .term { color: var(--partial); font-size: .85rem; }
.choices { display: flex; gap: .3rem; margin-top: .25rem; } .choices button { font-size: .78rem; padding: .1rem .55rem; } .choices [aria-pressed=false] { color: var(--soft); }
.steps > summary { color: var(--soft); } .steps, .step { font-size: .9rem; margin: .3rem 0; } .steps > .step { margin-left: 1rem; }
mark { background: var(--mark); border-radius: 2px; color: inherit; } mark.targeted, li.targeted, mark:target { outline: 2px solid var(--link); outline-offset: 2px; }
.added { background: var(--added); } .removed { background: var(--removed); } .cut { color: var(--soft); font-style: italic; }
.markdown.reply, .markdown .raw { white-space: pre-line; } .markdown > div > :first-child { margin-top: 0; } .markdown :is(p, ul, ol) { margin: .45rem 0; } .markdown li > :is(p, ul, ol) { margin: .1rem 0; }
.markdown :is(h1, h2, h3, h4, h5, h6) { color: inherit; font-size: .95rem; margin: .8rem 0 .3rem; } .markdown h1 { font-size: 1.2rem; } .markdown h2 { font-size: 1.05rem; }
.markdown :is(ul, ol) { padding-left: 1.5rem; } .markdown code { background: var(--well); border-radius: 4px; padding: .05rem .25rem; }
.markdown blockquote { border-left: 3px solid var(--line); color: var(--soft); margin: .45rem 0; padding-left: .7rem; } .markdown hr { border: 0; border-top: 1px solid var(--line); }
.markdown .scroll { clear: both; } .markdown table { font-size: .9rem; } .to-right { text-align: right; } .to-center { text-align: center; }
.task { list-style: "☐ "; } .task.done { list-style: "☑ "; }
`;

const PHONE = `
@media (max-width: 46rem) {
  body { padding: 1rem .7rem; } .wide { display: none; } .plot { gap: .15rem .6rem; } th, td { padding-inline: .4rem; }
  .answer > :not(.results), .results > * { padding: .5rem .8rem; } .long .results { order: 1; } .result { display: block; } .result > * { font-size: 1rem; }
  .case > summary { gap: .2rem .6rem; grid-template-columns: .6rem auto minmax(0, 1fr); padding-inline: .7rem; } .body { padding-inline: .7rem; }
  .name { grid-area: 1 / 2 / 2 / 4; } .scores { grid-area: 2 / 3; justify-self: end; } .flags { grid-area: 3 / 2 / 4 / 4; } .flags:empty { display: none; }
  .case > summary > .badge { grid-area: 2 / 2; }
  .assertions td { width: 5.9rem; } .assertions tfoot td { font-size: .8rem; } .sign { margin-right: 2px; }
  .arms { gap: .6rem; grid-auto-flow: row; } .js .arm:not(.shown), .js .arm h3 { display: none; } .view { max-height: none; } .filter select { flex: 1; }
  .js .arm-switch { background: var(--card); display: flex; gap: .3rem; padding: .4rem 0; position: sticky; top: var(--row); z-index: 1; }
  .arm-switch button { flex: 1; font-size: .85rem; padding: .45rem .3rem; } .choices button { padding: .35rem .8rem; }
  input, select, .note textarea { font-size: 16px; }
}
`;

export const STYLE: string = BASE + SUMMARY + CASES + PHONE;
