export const STYLE = `
:root { color-scheme: light dark; --page: #f7f7f5; --card: #fff; --well: #f2f2ef; --ink: #1d2024; --soft: #5b616a; --line: #dcddd8;
  --pass: #15703b; --partial: #8a5a00; --fail: #b42323; --link: #1c56c0; --mark: #ffe58a; --added: #dcf3e2; --removed: #fbe2e0; }
@media (prefers-color-scheme: dark) {
  :root { --page: #131518; --card: #1b1e22; --well: #24282d; --ink: #e6e8eb; --soft: #a2a9b3; --line: #363b42;
    --pass: #63ce8b; --partial: #e5b454; --fail: #ff8b82; --link: #8ab4ff; --mark: #6a5410; --added: #1c3a28; --removed: #482524; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 74rem; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1 { font-size: clamp(1.3rem, 3.6vw, 1.85rem); line-height: 1.25; margin: .3rem 0 .6rem; max-width: 56rem; }
.lead { font-size: 1.1rem; }
h2 { font-size: 1.1rem; margin: 2.2rem 0 .7rem; }
h3, h4 { font-size: .95rem; margin: 0 0 .3rem; }
h4 { color: var(--soft); font-size: .75rem; letter-spacing: .05em; margin-top: .9rem; text-transform: uppercase; }
p, ul { margin: .3rem 0; } ul { padding-left: 1.1rem; }
a { color: var(--link); } :focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
pre, code { font: .82rem/1.45 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
pre { background: var(--well); border-radius: 6px; margin: .2rem 0 .5rem; padding: .5rem .65rem; white-space: pre-wrap; }
pre.said { font: inherit; } pre.given { background: none; border-left: 3px solid var(--line); border-radius: 0; font: inherit; padding: 0 .65rem; }
mark { background: var(--mark); border-radius: 2px; color: inherit; scroll-margin: 30vh; } mark:target { outline: 2px solid var(--link); }
.added { background: var(--added); } .removed { background: var(--removed); } .cut { color: var(--soft); font-style: italic; }
.soft { color: var(--soft); } .small { font-size: .85rem; } .number { font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
.pass, .better { color: var(--pass); } .partial { color: var(--partial); } .fail, .worse { color: var(--fail); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: .9rem 1rem; }
.card + .card { margin-top: .6rem; }
.banner { border: 2px dashed var(--partial); border-radius: 10px; font-weight: 600; margin: 0 0 1rem; padding: .6rem 1rem; }
.tiles { display: grid; gap: .6rem; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); margin: 1.1rem 0 .6rem; }
.tiles .card { margin: 0; padding: .6rem .9rem; } .tiles dt { color: var(--soft); font-size: .8rem; } .tiles dd { font-size: 1.35rem; font-weight: 650; margin: 0; }
.notes > div + div { border-top: 1px solid var(--line); margin-top: .7rem; padding-top: .7rem; }
.badge { display: inline-block; border: 1px solid; border-radius: 5px; font-size: .72rem; font-weight: 650; padding: .05rem .4rem; white-space: nowrap; }
.badge.unmeasured, .badge.skipped, .badge.error { border-style: dashed; color: var(--soft); }
.badge.reused { border-color: transparent; background: var(--well); color: var(--soft); }
.badge.unverified, .badge.scripted { border-style: dotted; color: var(--partial); }
summary { cursor: pointer; } summary > * + * { margin-left: .45rem; }
.case { background: var(--card); border: 1px solid var(--line); border-radius: 10px; margin: .4rem 0; }
.case.unmeasured, .trial.unmeasured { background: repeating-linear-gradient(135deg, var(--card) 0 8px, var(--page) 8px 16px); border-style: dashed; }
.case > summary { padding: .6rem 1rem; } .case > summary .number { float: right; }
.case > div { border-top: 1px solid var(--line); padding: .7rem 1rem 1rem; scroll-margin: 4rem; }
.arms { display: grid; gap: 1.2rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 20rem), 1fr)); margin-top: .5rem; }
.arms > * { min-width: 0; } .trial { border: 1px solid var(--line); border-radius: 8px; margin-top: .5rem; padding: .45rem .7rem; }
.verdicts { list-style: none; padding: 0; } .verdicts li { margin: .45rem 0; } .verdicts q { display: block; font-size: .85rem; }
.step { font-size: .85rem; margin: .25rem 0; }
.scroll { align-items: start; display: flex; flex-wrap: wrap; font-size: .9rem; gap: 0 2.5rem; overflow-x: auto; } table { border-collapse: collapse; margin: .3rem 0 .8rem; overflow-wrap: normal; }
tbody th { font-weight: 500; } th, td { white-space: nowrap; border-bottom: 1px solid var(--line); padding: .3rem .7rem; text-align: left; } thead th { color: var(--soft); font-size: .8rem; }
td.right { background: var(--added); } td.wrong { background: var(--removed); font-weight: 650; } caption { font-weight: 600; text-align: left; }
.plot { align-items: center; display: grid; gap: .15rem 1rem; grid-template-columns: minmax(5rem, 2fr) minmax(6rem, 4fr) auto; }
.plot svg { display: block; height: 20px; overflow: visible; width: 100%; } .plot .whole { font-weight: 650; }
svg line, svg polyline { fill: none; stroke: currentColor; stroke-linecap: round; stroke-width: 2; } svg circle { fill: currentColor; }
svg .rule { stroke: var(--line); stroke-width: 1; } svg .zero { stroke: var(--soft); stroke-width: 1; } svg text { fill: var(--soft); font-size: 11px; }
.trend { color: var(--link); display: block; height: 130px; overflow: visible; width: 100%; }
@media (max-width: 40rem) { body { padding-top: 1rem; } .plot { gap: .15rem .6rem; } .wide { display: none; } .case > div, .case > summary { padding-inline: .7rem; } }
`;
