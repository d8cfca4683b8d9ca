// What the program has put in the page.

const given = name => JSON.parse(document.getElementById(name).textContent);
