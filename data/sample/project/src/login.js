const password = readPassword();
