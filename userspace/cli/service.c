// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The steps that the systemd units run. Each does all that it can, and fails if any part did. */
#include "bans/saved_bans.h"
#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "generations/state_file.h"
#include "host/spared.h"
#include "links/attach.h"
#include "links/wanted.h"
#include "policy/reconcile.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "upgrade/upgrade.h"

static int restore_allowances(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_CREATE, &terminal))
		return -1;
	return saved_bans_restore(&instance, RESTORE_ALLOWANCES, &terminal);
}

/* Restores the bans if that is still to do, and writes what a full disk has held back. */
static int keep_up_disk(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_IN_FORCE struct in_force policy = { 0 };
	const int opened = instance_try_open(&instance, INSTANCE_WRITE, &terminal);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	if (in_force_open(&policy, &instance, &terminal))
		return -1;
	if (state_files_are_pending()) {
		AUTO_CLOSE const int lock = state_files_lock();

		state_files_flush();
	}
	return saved_bans_upkeep(&instance, config_history(&policy.generation.config), &terminal);
}

static bool network_is_up(void)
{
	AUTO_ALLOWANCES struct allowances found = { 0 };

	return spared_find(&found, &terminal) || spared_has_own_address(&found);
}

static int load_lists(struct reconciling *how)
{
	AUTO_CONFIGURED struct configured configured = { .refresh.occasion = OCCASION_START };
	AUTO_CHANGE struct change change = { .request.leaves_bans = true };
	AUTO_CONFIG struct config config = { 0 };
	AUTO_FREE char *unread =
		config_read(&config, &terminal) ? must(strdup(terminal.cause)) : NULL;
	int result;

	configured.config = unread ? NULL : &config;
	result = configured_change(&configured, &change, &terminal);
	how->changed |= change.changed;
	how->at_boot = !change.old.view.base;
	if (unread && change.next.config.text)
		say("using the last configuration that worked");
	if (unread)
		refresh_note_failure(&configured.refresh, unread);
	else if (!config.interfaces.count)
		say("%s names no interfaces, so the service attaches to none", config_path());
	return summary_of_refresh(&configured.refresh, &change, result);
}

/* Allowances and lists come before the first packet is filtered. Millions of bans take longer. */
static int start(struct reconciling *how)
{
	bool failed;

	if (upgrade_begin(0, &terminal))
		return -1;
	failed = restore_allowances();
	wanted_links_set_stopped(false);
	wanted_links_forget_detached();
	if (load_lists(how))
		failed = true;
	how->needs_interfaces = how->network_is_set_up = network_is_up();
	if (upgrade_finish(0, &how->changed, &terminal))
		return -1;
	how->renews_programs = true;
	if (reconcile(how, &terminal))
		failed = true;
	return keep_up_disk() || failed ? -1 : 0;
}

static int follow_host(struct reconciling *how)
{
	if (upgrade_finish(0, &how->changed, &terminal))
		return -1;
	return reconcile(how, &terminal);
}

/* The addresses that were remembered from the last boot now give way to the real ones. */
static int online(struct reconciling *how)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	int result;

	if (instance_open(&instance, INSTANCE_READ, &terminal))
		return -1;
	instance_close(&instance);
	how->needs_interfaces = how->network_is_set_up = true;
	result = reconcile_step(how, &(struct load_request){ 0 }, &terminal);
	if (follow_host(how))
		return -1;
	return result;
}

static int save(struct reconciling *how)
{
	int result;

	how->network_is_set_up = network_is_up();
	result = follow_host(how);
	if (keep_up_disk())
		return -1;
	return result;
}

static int stop(struct reconciling *how)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;
	int saved;

	if (upgrade_begin(PART_LISTS | PART_ALLOWLIST, &terminal) ||
	    upgrade_finish(PART_LISTS | PART_ALLOWLIST, &how->changed, &terminal))
		return -1;
	saved = keep_up_disk();
	if (instance_try_open(&instance, INSTANCE_WRITE, &terminal) < 0 ||
	    links_read(&instance, &links, &terminal))
		return -1;
	if (instance.state && saved_bans_note_time(&instance, &terminal))
		saved = -1;
	wanted_links_set_stopped(true);
	vec_for_each(link, &links)
		how->changed |= link->owner == OWNER_US;
	if (links_detach(&instance, &links, &terminal))
		return -1;
	return saved;
}

int command_service(int argc, char **argv)
{
	static const char doc[] =
		"Run one step of the service, as the systemd units do.\v"
		"  start      Load the configured lists, attach with no gap, and restore the bans\n"
		"  online     Work the spared addresses out afresh, and reconcile\n"
		"  reconcile  Attach to new interfaces, and spare new gateways and resolvers\n"
		"  save       Reconcile, and write to disk whatever is behind\n"
		"  stop       Save, and detach everywhere\n\n"
		"Example:\n  bloomwall service start";
	static const struct {
		const char *name;
		int (*run)(struct reconciling *how);
	} steps[] = {
		{ "start", start }, { "online", online }, { "reconcile", follow_host },
		{ "save", save },   { "stop", stop },
	};
	struct reconciling how = { 0 };
	struct operands words;

	options_outcome();
	words = options_parse(argc, argv, "start|online|reconcile|save|stop", doc);
	if (!words.count)
		usage_fail_with_synopsis();

	for (size_t i = 0; words.count == 1 && i < ARRAY_SIZE(steps); i++) {
		if (!strcmp(words.at[0], steps[i].name)) {
			const int result = steps[i].run(&how);

			return outcome_finish(how.changed, result);
		}
	}
	say("name one step: start, online, reconcile, save or stop");
	return EXIT_ERROR;
}
