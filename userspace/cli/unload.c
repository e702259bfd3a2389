// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `detach` and `unload`. */
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "links/attach.h"
#include "kernel/device.h"
#include "kernel/publish.h"
#include "policy/trial.h"

static int detach(const struct instance *instance, const struct vec *links, const char *name)
{
	const struct link *link = links_find(links, name);

	if (!link)
		return -1;
	if (link->owner == OWNER_NONE) {
		say("%s was not attached", name);
		return 0;
	}
	return link->owner == OWNER_US ? link_detach(instance, link) : link_check(link, MODE_ANY);
}

int command_detach(int argc, char **argv)
{
	const struct usage usage = {
		.arguments = "IFACE...",
		.doc = "Stop filtering an interface. The lists and bans stay loaded.\v"
		       "Example:\n  bloomwall detach eth0",
	};
	const int first = usage_parse(&usage, argc, argv);
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	int result = 0;

	if (instance_try_open(&instance, INSTANCE_WRITE) < 0 || links_read(&instance, &links))
		return EXIT_ERROR;
	for (int i = first; i < argc; i++)
		result |= detach(&instance, &links, argv[i]);
	return result ? EXIT_ERROR : EXIT_OK;
}

/* A program in another network namespace is out of reach, but passes everything from here on. */
static int unload(const struct instance *instance)
{
	AUTO_FREE char *folder = instance_file("");
	AUTO_VEC struct vec links = { 0 };

	if (access(instance_pin_dir(), W_OK))
		return fail("cannot remove the pins in %s: %m; nothing was changed",
			    instance_pin_dir());
	if (links_read(instance, &links) || links_detach(instance, &links))
		return -1;
	trial_confirm(instance);
	if (publish_nothing(instance) || device_unbind(instance->state_fd) ||
	    instance_remove(instance))
		return -1;
	return directory_remove(folder) ? fail("cannot remove %s: %m", folder) : 0;
}

int command_unload(int argc, char **argv)
{
	const struct usage usage = {
		.doc = "Detach everywhere, and remove the lists, bans, allowances and counters.\v"
		       "Example:\n  bloomwall unload",
	};
	AUTO_INSTANCE struct instance instance = { 0 };
	int result;

	usage_parse(&usage, argc, argv);
	result = instance_try_open(&instance, INSTANCE_WRITE);
	if (result == INSTANCE_ABSENT)
		say("nothing was loaded");
	return result < 0 || (!result && unload(&instance)) ? EXIT_ERROR : EXIT_OK;
}
