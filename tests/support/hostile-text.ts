import fc from 'fast-check';

const PIECES = [
  ...['</noscript>', '</script>', '</pre>', '</title>', '</style>', '<!--', '-->', '<![CDATA[', '<plaintext>'],
  ...['<script>alert(1)</script>', '<img src=x onerror=alert(1)>', '<svg onload=alert(1)>', '<a href="x">'],
  ...['" onfocus="alert(1)" autofocus="', "' onclick='x", '&lt;', '&#60;b&#62;', '&', '<', '>', '"', '\\', '$&', '$`'],
  ...['[a](javascript:alert(1))', '![a](x.png)', '<javascript:alert(1)>', '[a][r]\n\n[r]: x.png', 'www.example.com'],
  ...[
    '`',
    '`a`',
    '\n```\n',
    '**',
    '\n- [ ] ',
    '\n> ',
    '\n# ',
    '\n\n| a | b |\n| - | - |\n| ',
    '[^1]',
    '\n\n',
    ' ',
    '😀',
  ],
];

/** Text that tries to become markup, by way of HTML or of Markdown. */
export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 10 })
  .map((pieces) => pieces.join(''));
