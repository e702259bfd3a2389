// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `detach` and `unload`. */
#include <unistd.h>

#include "base/file.h"
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "generations/confirmed.h"
#include "generations/state_file.h"
#include "kernel/device.h"
#include "kernel/former.h"
#include "kernel/marks.h"
#include "kernel/publish.h"
#include "links/attach.h"
#include "links/wanted.h"
#include "policy/reconcile.h"
#include "policy/trial.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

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
	link = links_find(links, name, &terminal);
	if (!link)
		return -1;
	ours = link_has_our_program(link);
	if (!ours && link->owner == OWNER_NONE)
		say("%s was not attached", name);
	else if (ours ? link_detach(instance, link, &terminal) :
			link_check(links, link, MODE_ANY, &terminal))
		return -1;
	*changed |= ours;
	wanted_links_note(link, false);
	return 0;
}

int command_detach(int argc, char **argv)
{
	static const char doc[] = "Stop filtering an interface. The lists and bans stay loaded.\v"
				  "Example:\n  bloomwall detach eth0";
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	struct operands names;
	bool changed = false;
	int result = 0;

	options_outcome();
	names = options_parse(argc, argv, "IFACE...", doc);
	if (!names.count)
		usage_fail_with_synopsis();
	if (upgrade_begin(0, &terminal) || upgrade_finish(0, &changed, &terminal) ||
	    instance_try_open(&instance, INSTANCE_WRITE, &terminal) < 0 ||
	    links_read(&instance, &links, &terminal))
		return outcome_finish(false, -1);
	for (int i = 0; i < names.count; i++)
		if (detach(&instance, &links, names.at[i], &changed))
			result = -1;
	instance_close(&instance);
	if (changed && reconcile_zones(&terminal))
		result = -1;
	return outcome_finish(changed, result);
}

/* A program in another network namespace is out of reach, but passes everything from here on. */
static int unload(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };

	if (access(instance_pin_dir(), W_OK))
		return error_fail(&terminal,
				  "cannot remove the pins in %s: %m; nothing was changed",
				  instance_pin_dir());
	if (links_read(instance, &links, &terminal) || links_detach(instance, &links, &terminal))
		return -1;
	if (former_remove(&terminal))
		return -1;
	trial_end(instance);
	if (publish_nothing(instance, &terminal) || device_unbind(instance->state_fd, &terminal))
		return -1;
	return instance_remove(instance, &terminal);
}

/*
 * After a reboot there are no maps, but the policy and the bans would still come back. Where the
 * timer may be running, a pointer to no generation keeps it from loading the configuration.
 */
static int remove_files(bool *changed)
{
	AUTO_FREE char *folder = instance_file(""), *bans = instance_file("bans");
	AUTO_GENERATION struct generation last = { 0 };
	const bool has_timer = generation_read(&last, newest_number()) ? last.config.text != NULL :
									 confirmed_is_decided();
	int result = 0;

	*changed |= !access(bans, F_OK) || confirmed_number();
	marks_clear("");
	if (state_files_remove_all() || directory_remove(folder))
		result = error_fail(&terminal, "cannot remove %s: %m", folder);
	if (has_timer)
		confirmed_set(&(struct generation){ 0 }, &terminal);
	return result;
}

int command_unload(int argc, char **argv)
{
	static const char doc[] =
		"Detach everywhere, and remove the lists, bans, allowances, counters and history.\v"
		"Example:\n  bloomwall unload";
	AUTO_INSTANCE struct instance instance = { 0 };
	bool changed;
	int result;

	options_outcome();
	options_parse(argc, argv, NULL, doc);
	result = instance_try_open(
		&instance, former_is_pinned() ? INSTANCE_TAKE_OVER : INSTANCE_WRITE, &terminal);
	if (result == INSTANCE_ABSENT)
		say("nothing was loaded");
	if (result < 0 || (!result && unload(&instance)))
		return outcome_finish(false, -1);
	changed = !result;
	result = remove_files(&changed);
	return outcome_finish(changed, result);
}
