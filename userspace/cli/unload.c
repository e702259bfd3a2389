// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `detach` and `unload`. */
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "cli/usage.h"
#include "kernel/marks.h"
#include "links/wanted.h"
#include "links/attach.h"
#include "kernel/device.h"
#include "kernel/publish.h"
#include "kernel/released.h"
#include "policy/takeover.h"
#include "policy/trial.h"

static int detach(const struct instance *instance, const struct vec *links, const char *name,
		  bool *changed)
{
	const struct link *link;
	bool ours;

	if (!if_nametoindex(name) && wanted_links_forget(name)) {
		report("%s is gone, and is no longer missed", name);
		*changed = true;
		return 0;
	}
	link = links_find(links, name);
	if (!link)
		return -1;
	ours = link_has_our_program(link);
	if (!ours && link->owner == OWNER_NONE)
		say("%s was not attached", name);
	else if (ours ? link_detach(instance, link) : link_check(links, link, MODE_ANY))
		return -1;
	*changed |= ours;
	wanted_links_note(link, false);
	return 0;
}

int command_detach(int argc, char **argv)
{
	const struct usage usage = {
		.arguments = "IFACE...",
		.doc = "Stop filtering an interface. The lists and bans stay loaded.\v"
		       "Example:\n  bloomwall detach eth0",
		.changes = true,
	};
	const int first = usage_parse(&usage, argc, argv);
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	bool changed = false;
	int result = 0;

	if (takeover_run() < 0 || instance_try_open(&instance, INSTANCE_WRITE) < 0 ||
	    links_read(&instance, &links))
		return outcome_finish(false, -1);
	for (int i = first; i < argc; i++)
		result |= detach(&instance, &links, argv[i], &changed);
	return outcome_finish(changed, result);
}

/* A program in another network namespace is out of reach, but passes everything from here on. */
static int unload(const struct instance *instance)
{
	AUTO_RELEASED struct released old = { 0 };
	AUTO_VEC struct vec links = { 0 };

	if (access(instance_pin_dir(), W_OK))
		return fail("cannot remove the pins in %s: %m; nothing was changed",
			    instance_pin_dir());
	if (links_read(instance, &links) || links_detach(instance, &links))
		return -1;
	if (instance->released_id && (released_open(&old) || released_remove(&old, true)))
		return -1;
	trial_confirm(instance);
	return publish_nothing(instance)		 ?:
		       device_unbind(instance->state_fd) ?:
							   instance_remove(instance);
}

/* After a reboot there are no maps, but the saved bans would still come back. */
static int remove_files(bool *changed)
{
	AUTO_FREE char *folder = instance_file(""), *bans = instance_file("bans");

	*changed |= !access(bans, F_OK);
	marks_clear("");
	return directory_remove(folder) ? fail("cannot remove %s: %m", folder) : 0;
}

int command_unload(int argc, char **argv)
{
	const struct usage usage = {
		.doc = "Detach everywhere, and remove the lists, bans, allowances and counters.\v"
		       "Example:\n  bloomwall unload",
		.changes = true,
	};
	AUTO_INSTANCE struct instance instance = { 0 };
	bool changed;
	int result;

	usage_parse(&usage, argc, argv);
	result = instance_try_open(&instance,
				   released_is_pinned() ? INSTANCE_TAKE_OVER : INSTANCE_WRITE);
	if (result == INSTANCE_ABSENT)
		say("nothing was loaded");
	if (result < 0 || (!result && unload(&instance)))
		return outcome_finish(false, -1);
	changed = !result;
	result = remove_files(&changed);
	return outcome_finish(changed, result);
}
