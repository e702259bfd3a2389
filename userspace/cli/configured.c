// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/configured.h"

#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "cli/sources.h"
#include "kernel/slot.h"
#include "policy/gather.h"
#include "lists/syntax.h"

/* The configured allowlist as it last loaded, for a boot at which its file does not read. */
#define ALLOWLIST_COPY "allowlist"

static int open_in_force(struct mapped *map)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const int opened = instance_try_open(&instance, INSTANCE_READ);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	return slot_open(&instance, BW_SLOT_LISTS, map);
}

static int read_allowlist(const struct config *config, struct allowances *set)
{
	const char *const *path;

	vec_for_each(path, &config->allows)
		if (allowlist_read(set, *path))
			return -1;
	return 0;
}

static void keep_allowlist(const struct allowances *set)
{
	AUTO_FREE char *path = instance_file(ALLOWLIST_COPY);
	const struct allowance *allowance;
	struct replacement file;

	if (!replacement_open(&file, path, 0600)) {
		vec_for_each(allowance, &set->items)
			fprintf(file.stream, "%s\n", entry_format(&allowance->entry).text);
		if (!replacement_commit(&file, true))
			return;
	}
	say("cannot write %s: %m", path);
}

/* Lists without their allowlist could lock the operator out. */
static int recall_allowlist(struct load_request *request, struct allowances *set, bool loaded)
{
	AUTO_FREE char *path = instance_file(ALLOWLIST_COPY);

	allowances_free(set);
	if (loaded) {
		say("the allowlist stays as it is in force");
		return 0;
	}
	if (access(path, F_OK) || allowlist_read(set, path))
		return fail("no lists are loaded without their allowlist; mend it and try again");
	say("using the allowlist as it last loaded");
	request->allowlist = set;
	return 0;
}

int configured_apply(const struct config *config, const struct load_request *options)
{
	const bool lenient = options->keep_by_hand;
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };
	AUTO_MAPPED struct mapped map = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	struct load_request request = *options;
	int unread_allowlist = 0, unread_lists;
	struct bw_view in_force;

	if (open_in_force(&map))
		return -1;
	in_force = mapped_view(&map);
	if (!config->lists.count && lists_are_by_hand(bw_view_header(&in_force)))
		return 0;
	if (!options->allowlist && config->allows.count) {
		unread_allowlist = read_allowlist(config, &allowlist);
		if (!unread_allowlist)
			request.allowlist = &allowlist;
		else if (!lenient || recall_allowlist(&request, &allowlist, map.base))
			return -1;
	}
	unread_lists = lists_gather(
		&lists, config,
		&(struct gathering){ &in_force, options->force, options->dry_run, lenient });
	mapped_close(&map);
	if (!lenient && (unread_lists || !lists.count))
		return fail("nothing was changed");
	request.lists = &lists;
	request.approx.rate = config->approximate;
	request.origin = BW_ORIGIN_CONFIG;
	request.force = true; /* lists_gather() has run the guard, list by list */
	if (load_run(&request))
		return -1;
	if (request.allowlist == &allowlist && !unread_allowlist && !request.dry_run &&
	    !request.trial)
		keep_allowlist(&allowlist);
	return unread_allowlist | unread_lists;
}

int configured_load(const struct load_request *options)
{
	AUTO_CONFIG struct config config = { 0 };

	if (config_try_read(&config) < 0)
		return -1;
	if (config.lists.count)
		return configured_apply(&config, options);
	if (options->allowlist)
		return load_run(options);
	return fail("name at least one LIST, or enable one in %s", config_path());
}
