// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The steps that the systemd units run. Each does all that it can, and fails if any part did. */
#include "base/message.h"
#include "cli/commands.h"
#include "cli/configured.h"
#include "cli/usage.h"
#include "links/attach.h"
#include "policy/snapshot.h"
#include "host/spared.h"
#include "bans/saved_bans.h"

static int sync_bans(enum instance_access access)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const int opened = instance_try_open(&instance, access);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	return saved_bans_sync(&instance);
}

static bool network_is_up(void)
{
	AUTO_ALLOWANCES struct allowances found = { 0 };

	return spared_find(&found) || spared_has_own_address(&found);
}

static bool is_attached(const struct snapshot *snapshot, const char *name)
{
	const struct link *link;

	vec_for_each(link, &snapshot->links)
		if (link->owner == OWNER_US && !strcmp(link->name, name))
			return true;
	return false;
}

/* A bond, a VLAN or a slow NIC appears only while the network starts. */
static int attach_new(const struct config *config, const struct snapshot *snapshot, bool early)
{
	struct load_request request = { .mode = config->mode,
					.at_boot = !snapshot_image(snapshot)->base };
	const char *const *name;
	int result = 0;

	vec_for_each(name, &config->interfaces) {
		request.interface = *name;
		if (early && !if_nametoindex(*name))
			say("%s is not there yet; it is attached once the network is online",
			    *name);
		else if (!is_attached(snapshot, *name))
			result |= load_run(&request);
	}
	return result;
}

/* After an upgrade, this is what puts the new program in force. */
static int swap_programs(const struct snapshot *snapshot)
{
	const struct link *link;
	int result = 0;

	vec_for_each(link, &snapshot->links)
		if (link->owner == OWNER_US)
			result |= load_run(&(struct load_request){ .interface = link->name });
	return result;
}

static int load_lists(const struct config *config, const struct snapshot *snapshot)
{
	const struct bw_header *in_force = bw_view_header(snapshot_image(snapshot));

	if (snapshot->trial_left)
		say("a change is on trial, so the lists stay as they are");
	else if (lists_are_by_hand(in_force))
		say("the lists in force were loaded by hand, so they stay; `bloomwall load` returns to the configured ones");
	else
		return configured_apply(config, &(struct load_request){ .keep_by_hand = true,
									.at_boot = !in_force });
	return 0;
}

/* Allowances and lists come before the first packet is filtered. */
static int start(void)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	const int unread = config_read(&config);
	int result = sync_bans(INSTANCE_CREATE) | unread;

	if (snapshot_take(&snapshot))
		return -1;
	if (!unread) {
		result |= load_lists(&config, &snapshot);
		if (!config.interfaces.count && !snapshot.links.count)
			say("no packets are filtered, as %s names no interfaces", config_path());
	}
	result |= swap_programs(&snapshot);
	return attach_new(&config, &snapshot, !network_is_up()) | result;
}

static int online(void)
{
	AUTO_SNAPSHOT struct snapshot snapshot = { 0 };
	AUTO_CONFIG struct config config = { 0 };
	const int taken = snapshot_take(&snapshot);
	int result;

	if (taken)
		return taken == INSTANCE_ABSENT ? instance_say_absent() : -1;
	result = load_run(&(struct load_request){ 0 });
	if (config_read(&config))
		return -1;
	return attach_new(&config, &snapshot, false) | result;
}

static int save(void)
{
	return sync_bans(INSTANCE_WRITE);
}

static int stop(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_VEC struct vec links = { 0 };
	const int saved = save();

	if (instance_try_open(&instance, INSTANCE_WRITE) < 0 || links_read(&instance, &links))
		return -1;
	return links_detach(&instance, &links) | saved;
}

int command_service(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} steps[] = {
		{ "start", start }, { "online", online }, { "save", save }, { "stop", stop }
	};
	const struct usage usage = {
		.arguments = "start|online|save|stop",
		.doc = "Run one step of the service, as the systemd units do.\v"
		       "  start   Restore the bans, load the local copies, and attach with no gap\n"
		       "  online  Spare the gateways and resolvers, and attach to late interfaces\n"
		       "  save    Write the live bans and allowances to disk\n"
		       "  stop    Save, and detach everywhere\n\n"
		       "Example:\n  bloomwall service start",
	};
	const int first = usage_parse(&usage, argc, argv);

	for (size_t i = 0; first == argc - 1 && i < ARRAY_SIZE(steps); i++)
		if (!strcmp(argv[first], steps[i].name))
			return steps[i].run() ? EXIT_ERROR : EXIT_OK;
	say("name one step: start, online, save or stop");
	return EXIT_ERROR;
}
