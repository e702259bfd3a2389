// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "upgrade/upgrade.h"

#include <unistd.h>

#include "bans/saved_bans.h"
#include "kernel/former.h"
#include "kernel/marks.h"
#include "links/attach.h"
#include "links/sync.h"
#include "policy/change.h"
#include "upgrade/released_state.h"

#define MARK_LACKS_LISTS "upgrade_lacks_lists"
#define MARK_LACKS_ALLOWLIST "upgrade_lacks_allowlist"

/* The kernel frees a program that was replaced a little later. */
#define RELEASE_POLLS 50
#define POLL_MICROSECONDS 10000

/*
 * Notes which parts the old release has only in its maps. Marks keep that known after the old files
 * are gone, in case the command that was to give those parts fails.
 */
static void note_lacking_parts(void)
{
	if (!former_is_alone())
		return;
	if (released_lacks_lists())
		mark_set(MARK_LACKS_LISTS, "yes");
	if (released_lacks_allowlist())
		mark_set(MARK_LACKS_ALLOWLIST, "yes");
}

static int check_parts(unsigned int gives, struct error *error)
{
	if (!(gives & PART_LISTS) && mark_is_set(MARK_LACKS_LISTS))
		return error_fail(
			error,
			"the other release keeps filtering, as its lists are not on the disk; take over with the `bloomwall load` that gave them, or with `bloomwall load /dev/null` for none");
	if (!(gives & PART_ALLOWLIST) && mark_is_set(MARK_LACKS_ALLOWLIST))
		return error_fail(
			error,
			"the other release keeps filtering, as the allowlist that --allow gave it is not on the disk; take over with `bloomwall load --allow FILE`");
	return 0;
}

int upgrade_begin(unsigned int gives, struct error *error)
{
	AUTO_CHANGE struct change change = { .request.keep_spared = true };
	AUTO_INSTANCE struct instance instance = { 0 };
	const bool is_running = former_is_pinned();

	if (!is_running && !released_state_exists())
		return 0;
	note_lacking_parts();
	if (check_parts(gives, error) || instance_open(&instance, INSTANCE_TAKE_OVER, error))
		return -1;
	if (!released_state_convert(is_running, error) && is_running)
		mark_set(MARK_LACKS_LISTS, "yes");
	if (!is_running)
		return 0;
	if (check_parts(gives, error))
		return -1;
	/* A failure of either is printed and ignored, as the command itself may mend it. */
	saved_bans_restore(&instance, RESTORE_ALL, error);
	instance_close(&instance);
	change_run(&change, NULL, NULL, error);
	return 0;
}

/* Only a policy's program of this release has a sequence number. */
static int replace_programs(const struct instance *instance, bool *replaced, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;
	int result = 0;

	if (links_read(instance, &links, error))
		return -1;
	vec_for_each(link, &links) {
		if (link->owner != OWNER_US || link_program(link)->sequence)
			continue;
		*replaced = true;
		if (link_attach(instance, link, MODE_ANY, error))
			result = -1;
	}
	if (links_sync(instance, NULL, error))
		return -1;
	return result;
}

static bool is_still_attached(void)
{
	for (int i = 0; i < RELEASE_POLLS; i++) {
		if (!former_is_attached())
			return false;
		usleep(POLL_MICROSECONDS);
	}
	return true;
}

int upgrade_finish(unsigned int gives, bool *changed, struct error *error)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_IN_FORCE struct in_force policy = { 0 };

	if (!former_is_pinned())
		return 0;
	if (check_parts(gives, error) || instance_open(&instance, INSTANCE_WRITE, error) ||
	    in_force_open(&policy, &instance, error))
		return -1;
	if (!policy.view.base && policy.generation.number)
		return error_fail(error,
				  "the other release keeps filtering until the lists have loaded");
	mark_clear(MARK_LACKS_LISTS);
	mark_clear(MARK_LACKS_ALLOWLIST);
	if (saved_bans_restore(&instance, RESTORE_ALL, error))
		error_warn(error, "the upgrade goes on without the bans that did not come back");
	if (replace_programs(&instance, changed, error))
		return -1;
	instance_unlock(&instance);
	if (is_still_attached()) {
		error_inform(error, FORMER_IS_ATTACHED);
		return 0;
	}
	if (former_remove(error))
		return -1;
	*changed = true;
	error_inform(error, "took over the filter of another release");
	return 0;
}
