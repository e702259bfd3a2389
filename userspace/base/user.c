// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/user.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *find_name(void)
{
	const char *name = getenv("SUDO_USER");
	const struct passwd *user;

	if (!name || !*name)
		name = getlogin();
	if (name)
		return name;
	user = getpwuid(getuid());
	return user ? user->pw_name : "";
}

const char *user_name(void)
{
	static char name[USER_NAME_MAX + 1];

	if (!*name)
		snprintf(name, sizeof(name), "%s", find_name());
	for (char *letter = name; *letter; letter++)
		if (*letter <= ' ' || *letter > '~')
			*letter = '?';
	return name;
}
