// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "serve/verdict.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"

static int drop_root(void)
{
	const struct passwd *nobody;

	if (geteuid())
		return 0;
	nobody = getpwnam("nobody");
	if (!nobody)
		return fail("cannot give up root: there is no user \"nobody\"");
	if (setgroups(0, NULL) || setgid(nobody->pw_gid) || setuid(nobody->pw_uid))
		return fail("cannot give up root: %m");
	return 0;
}

int verdict_open_filter(struct bloomwall **filter)
{
	const char *pins = getenv("BLOOMWALL_PIN_DIR");

	if (pins && !*pins)
		pins = NULL;
	if (!pins) {
		errno = -bloomwall_open_device(filter);
		if (!errno)
			return drop_root();
		if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
			return fail("cannot open " BLOOMWALL_DEVICE
				    ": %m; join the group bloomwall");
	}
	errno = -bloomwall_open_pins(filter, pins);
	if (errno)
		return fail("cannot open the pinned filter: %m; "
			    "run this as root, or load the module with `modprobe bloomwall`");
	return 0;
}

static void log_change(int error)
{
	static int logged;

	if (error == logged)
		return;
	logged = error;
	if (!error)
		say("the filter answers again");
	else if (error == ENODATA)
		say("nothing is loaded, so every client is let in");
	else
		say("cannot ask the filter: %s", strerror(error));
}

enum verdict verdict_on(struct bloomwall *filter, const char *address)
{
	const int result = bloomwall_test_address(filter, address, NULL);

	if (result == -EINVAL)
		return VERDICT_MALFORMED;
	log_change(result < 0 ? -result : 0);
	if (result > 0)
		return VERDICT_REFUSE;
	return !result || result == -ENODATA ? VERDICT_ADMIT : VERDICT_UNKNOWN;
}
