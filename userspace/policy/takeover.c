// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/takeover.h"

#include <errno.h>
#include <sys/param.h>

#include "bans/live.h"
#include "bans/saved_bans.h"
#include "base/message.h"
#include "client/file.h"
#include "image/allow.h"
#include "image/migrate.h"
#include "kernel/counts.h"
#include "kernel/released.h"
#include "links/attach.h"
#include "policy/trial.h"

/* A list that is also in @sibling gets the same counter. */
static int migrate(const struct instance *instance, const struct mapped *from,
		   const struct mapped *sibling, struct mapped *to)
{
	AUTO_FREE struct counts *counts = must_calloc(1, sizeof(*counts));
	AUTO_ALLOWANCES struct allowances allowances = { 0 };
	const struct bw_view old = mapped_view(from), other = mapped_view(sibling);
	AUTO_IMAGE struct image image = { 0 };
	struct bw_view view;

	if (!old.base)
		return 0;
	errno = -image_migrate(&old, &view);
	if (errno)
		return fail("cannot convert the lists of Bloomwall 0.1: %m");
	image_copy(&image, &view, bw_view_header(&view)->portable_lines);
	bw_file_free(&view);
	allowances_read(&allowances, &old, BW_ALLOW_LISTED);
	allowances_read(&allowances, &old, BW_ALLOW_SPARED);
	if (image_set_allowances(&image, &allowances) || counts_read(instance, counts))
		return -1;
	counts_assign(counts, image.lines.items, &other);
	image_header(&image)->origin = bw_view_header(&old)->origin;
	image_header(&image)->generation = bw_view_header(&old)->generation;
	view = image_view(&image);
	return mapped_copy(to, BW_SLOT_LISTS, &view);
}

static int copy_policy(const struct instance *instance, const struct released *old)
{
	const struct released_state *state = old->state;
	AUTO_MAPPED struct mapped lists = { 0 };
	AUTO_MAPPED struct mapped prior = { 0 };

	instance->state->generations = MAX(instance->state->generations, state->generations);
	saved_bans_restore(instance, RESTORE_ALL);
	if (migrate(instance, &old->prior, &lists, &prior) ||
	    migrate(instance, &old->lists, &prior, &lists) ||
	    (lists.base && live_publish_with_lists(instance, &lists)))
		return -1;
	if (!state->trial_until) {
		trial_confirm(instance);
		return 0;
	}
	return trial_inherit(instance, &prior, state->trial_until, state->trial_netns,
			     state->trial_links);
}

static int replace_programs(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link;
	int result = 0;

	if (links_read(instance, &links))
		return -1;
	vec_for_each(link, &links)
		if (link->xdp.owner == OWNER_US)
			result |= link_attach(instance, link, MODE_ANY);
	return result;
}

int takeover_run(void)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_RELEASED struct released old = { 0 };

	if (!released_is_pinned())
		return 0;
	if (instance_open(&instance, INSTANCE_TAKE_OVER))
		return -1;
	if (!instance.released_id)
		return 0;
	if (released_open(&old))
		return -1;
	if (old.state->taken_over != RELEASED_TAKEN_OVER &&
	    (copy_policy(&instance, &old) || replace_programs(&instance)))
		return -1;
	if (released_remove(&old, false) || (trial_time_left(&instance) && trial_start_timer()))
		return -1;
	report("took over the filter of Bloomwall 0.1");
	return 1;
}
