// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/commit.h"

#include <sys/param.h>

#include "bans/live.h"
#include "generations/confirmed.h"
#include "generations/state_file.h"
#include "host/spared.h"
#include "kernel/counts.h"
#include "kernel/device.h"
#include "links/attach.h"
#include "links/sync.h"
#include "links/wanted.h"
#include "policy/trial.h"

/* A killed change may have left a record with this number, which is then overwritten. */
static void assign_number(struct change *change)
{
	const uint64_t old = change->old.generation.number;

	/* `rollback` goes to the parent, which must not be a trial that was never confirmed. */
	change->next.parent = change->old.on_trial ? confirmed_number() : old;
	change->next.number = (change->old.view.base ? old : MAX(old, newest_number())) + 1;
}

/* Everything that can fail for want of memory comes before the swap. */
static int stage(struct change *change, struct mapped *map, struct error *error)
{
	AUTO_FREE struct counts *counts = must_calloc(1, sizeof(*counts));
	const struct bw_view view = image_view(&change->image);

	if (counts_read(&change->instance, counts, error))
		return -1;
	counts_assign(counts, change->image.lines.items, &change->old.view);
	image_header(&change->image)->generation = change->next.number;
	return mapped_copy(map, BW_SLOT_LISTS, &view, error);
}

static bool stays_on_trial(const struct change *change)
{
	return change->request.trial || (change->old.on_trial && !change->sets_lists);
}

/*
 * Entries are stored even if the generation is not new, as their line numbers may have changed or
 * their file may be lost.
 */
static void record(struct change *change, struct error *error)
{
	AUTO_CLOSE const int lock = state_files_lock();
	AUTO_GENERATION struct generation confirmed = { 0 };
	const struct in_force *old = &change->old;

	state_files_flush();
	shelf_store(&change->old.shelf, &change->next, &old->generation, error);
	if (!change->is_new)
		return;
	if (stays_on_trial(change)) {
		generation_read(&confirmed, confirmed_number());
		decline_lists(&change->next, &confirmed, error);
	}
	if (change->declines_config)
		decline_config(&old->generation.config, &change->next, error);
	generation_write(&change->next, NULL, error);
}

/* What was read of the link before a publish no longer holds after it. */
static const struct link *read_link_again(const struct change *change, struct vec *links,
					  struct error *error)
{
	if (links_read(&change->instance, links, error))
		return NULL;
	return links_find(links, change->link->name, error);
}

static int detach_again(const struct change *change, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link = read_link_again(change, &links, error);

	return link ? link_detach(&change->instance, link, error) : -1;
}

static int adopt_orphan(const struct change *change, struct error *error)
{
	AUTO_VEC struct vec links = { 0 };
	const struct link *link = read_link_again(change, &links, error);

	return link ? link_attach(&change->instance, link, change->request.mode, error) : -1;
}

/*
 * Fails if an egress hook that the new lists need cannot be attached. Other faults of interfaces
 * stop nothing, and show in `status --check`.
 */
static int publish_lists(const struct instance *instance, const struct mapped *map,
			 struct error *error)
{
	const struct bw_view image = mapped_view(map);
	const bool failed = map->base && (links_prepare_egress(instance, &image, error) ||
					  live_publish_with_lists(instance, map, error));

	links_sync(instance, NULL, error);
	return failed ? -1 : 0;
}

/*
 * A new attachment comes before the publish, since it is the step that a driver may refuse. An
 * orphaned program is replaced after it, as it filters with its last policy until then.
 */
static int attach_and_publish(const struct change *change, const struct mapped *map,
			      bool *is_attached, struct error *error)
{
	const struct instance *instance = &change->instance;
	const struct link *link = change->link;

	if (!link)
		return publish_lists(instance, map, error);
	if (link_program(link)->orphaned) {
		if (publish_lists(instance, map, error))
			return -1;
		return adopt_orphan(change, error);
	}
	if (link_attach(instance, link, change->request.mode, error))
		return -1;
	*is_attached = true;
	return publish_lists(instance, map, error);
}

/* Starts the trial, if there is one, and puts @map in force. A failure takes both back. */
static int swap(const struct change *change, const struct mapped *map, struct error *error)
{
	const struct instance *instance = &change->instance;
	const uint64_t trial = change->request.trial, deadline = instance->state->trial_until;
	const uint32_t new_link =
		change->link && change->link->owner != OWNER_US ? change->link->index : 0;
	bool is_attached = false;

	if (trial && trial_begin(instance, trial, new_link, error))
		return -1;
	if (!attach_and_publish(change, map, &is_attached, error))
		return 0;
	/* What cannot be detached now is left to the trial's timer. */
	if (new_link && is_attached && detach_again(change, error))
		return -1;
	if (trial)
		trial_withdraw(instance, deadline, new_link);
	return -1;
}

static void move_pointer(struct change *change, struct error *error)
{
	const struct instance *instance = &change->instance;

	/* The time to confirm counts from now, however long the swap took. */
	if (change->request.trial)
		instance->state->trial_until = bw_now() + change->request.trial;
	else if (change->is_new && stays_on_trial(change))
		error_warn(error, "this joins the trial that is running, and is undone with it");
	if (stays_on_trial(change) || change->is_void || (change->old.is_lost && !change->is_new))
		return;
	confirmed_set(&change->next, error);
	if (change->old.on_trial) {
		trial_end(instance);
		change->changed = true;
		error_warn(error, "this ends the trial that was running; nothing will be undone");
	}
}

/* A swap that failed halfway may have published it all the same. */
static void withdraw_record(const struct change *change, struct error *error)
{
	AUTO_IN_FORCE struct in_force now = { 0 };

	if (!in_force_open(&now, &change->instance, error) &&
	    now.generation.number != change->next.number)
		state_file_remove(STATE_GENERATION, change->next.number);
}

int change_commit(struct change *change, struct error *error)
{
	const struct instance *instance = &change->instance;
	AUTO_MAPPED struct mapped map = { 0 };

	/* The command that published it may have been killed before it moved the pointer. */
	if (change->old.view.base && !change->old.on_trial && !change->old.is_lost)
		confirmed_set(&change->old.generation, error);
	if (change->is_new)
		assign_number(change);
	if (change->image.lines.count && stage(change, &map, error))
		return -1;
	if (!change->is_void)
		record(change, error);
	spared_remember(&change->spared, error);
	if (swap(change, &map, error)) {
		if (change->is_new)
			withdraw_record(change, error);
		return -1;
	}
	move_pointer(change, error);
	if (!map.base)
		device_bind(instance, false, error);
	if (change->link)
		wanted_links_note(change->link, true);
	change->map_bytes = map.bytes;
	return 0;
}
