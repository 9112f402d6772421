#!/usr/bin/env node
// npm installs this as `skill-lab`. On Windows it starts the program that the first line names, and there is no sh.
require('./skill-lab')([]);
