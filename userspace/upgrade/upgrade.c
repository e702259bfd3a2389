// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "upgrade/upgrade.h"

#include "bans/saved_bans.h"
#include "base/message.h"
#include "kernel/former.h"
#include "links/attach.h"
#include "links/sync.h"
#include "policy/change.h"
#include "upgrade/released_state.h"

int upgrade_begin(void)
{
	AUTO_CHANGE struct change change = { .request.keep_spared = true };
	AUTO_INSTANCE struct instance instance = { 0 };
	const bool is_running = former_is_pinned();

	if (!is_running && !released_state_exists())
		return 0;
	if (instance_open(&instance, INSTANCE_TAKE_OVER))
		return -1;
	released_state_convert(is_running);
	if (!is_running)
		return 0;
	/* A ban that does not come back is said, and is no reason to keep the rest waiting. */
	saved_bans_restore(&instance, RESTORE_ALL);
	instance_close(&instance);
	return change_run(&change, NULL, NULL);
}

/* Only a policy's program of this release has a sequence number. */
static int replace_programs(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;
	int result = 0;

	if (links_read(instance, &links))
		return -1;
	vec_for_each(link, &links)
		if (link->owner == OWNER_US && !link_program(link)->sequence &&
		    link_attach(instance, link, MODE_ANY))
			result = -1;
	return links_sync(instance) < 0 ? -1 : result;
}

int upgrade_finish(bool *changed)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_IN_FORCE struct in_force policy = { 0 };

	if (!former_is_pinned())
		return 0;
	if (instance_open(&instance, INSTANCE_WRITE) || in_force_open(&policy, &instance))
		return -1;
	if (!policy.view.base && policy.generation.number)
		return fail("the other release keeps filtering until the lists have loaded");
	if (saved_bans_restore(&instance, RESTORE_ALL))
		say("the upgrade goes on without the bans that did not come back");
	if (replace_programs(&instance) || former_remove())
		return -1;
	*changed = true;
	report("took over the filter of another release");
	return 0;
}
