// Node.js runs the scripts that describe the page's charts, with no browser. The program puts GIVEN before them.

const given = name => GIVEN[name];
