// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/change.h"

#include "bans/saved_bans.h"
#include "generations/confirmed.h"
#include "generations/history.h"
#include "host/spared.h"
#include "limits/image.h"
#include "links/attach.h"
#include "links/zoning.h"
#include "policy/allowlist.h"
#include "policy/commit.h"
#include "policy/trial.h"

void change_free(struct change *change)
{
	generation_free(&change->next);
	vec_free(&change->lists);
	image_free(&change->image);
	in_force_close(&change->old);
	instance_close(&change->instance);
	allowances_free(&change->allowlist);
	allowances_free(&change->spared);
	vec_free(&change->links);
}

static int get_entries(struct change *change, const struct held_list *held, struct list *list,
		       struct error *error)
{
	if (shelf_get(&change->old.shelf, held, list))
		return 0;
	if (held->options.allowlist)
		return error_fail(
			error,
			"the entries of %s are no longer on record, and no lists are loaded without their allowlist; give it again",
			held->name);
	return error_fail(
		error,
		"the entries of %s are no longer on record, so all lists stay as they are until it is loaded again",
		held->name);
}

static int gather_allowlist(struct change *change, struct error *error)
{
	const struct held_list *held;
	struct list list;

	allowances_free(&change->allowlist);
	change->allowlist_changes =
		!generation_same_allowlist(&change->next, &change->old.generation);
	vec_for_each(held, &change->next.lists) {
		if (!held_allows(held))
			continue;
		/* If the disk has lost an unchanged allowlist, take it from the image in force. */
		if (change->old.view.base && !change->allowlist_changes &&
		    !shelf_has(&change->old.shelf, held)) {
			allowances_free(&change->allowlist);
			allowances_read(&change->allowlist, &change->old.view, BW_ALLOW_LISTED);
			return 0;
		}
		if (get_entries(change, held, &list, error))
			return -1;
		allowlist_add_list(&change->allowlist, &list);
	}
	return change->allowlist_changes ? allowlist_check(&change->allowlist, error) : 0;
}

static int build_lists(struct change *change, struct error *error)
{
	const struct generation *next = &change->next;
	const struct held_list *held;
	const struct bw_view *file;

	if (next->filter_file) {
		file = shelf_get_filter_file(&change->old.shelf, next->filter_file);
		if (!file)
			return error_fail(error,
					  "the filter file is no longer on record; load it again");
		image_copy(&change->image, file, bw_view_header(file)->portable_lines);
		return 0;
	}
	vec_for_each(held, &next->lists)
		if (held_is_in_image(held) &&
		    get_entries(change, held, vec_push(&change->lists, struct list), error))
			return -1;
	return image_build(&change->image, &change->lists, &next->approx, &change->notes, error);
}

int change_build(struct change *change, struct error *error)
{
	AUTO_VEC struct vec limits = generation_limits(&change->next);

	generation_sort(&change->next);
	image_free(&change->image);
	change->lists.count = 0;
	change->lists_change = !change->old.view.base || change->request.rebuild ||
			       !generation_same_lists(&change->next, &change->old.generation);
	if (gather_allowlist(change, error))
		return -1;
	if (!change->lists_change)
		return 0;
	if (build_lists(change, error))
		return -1;
	return image_set_limits(&change->image, &limits, error);
}

static int keep_generation(struct change *change, void *unused, struct error *error)
{
	(void)unused;
	change->is_void = !change->old.view.base && !change->next.number;
	return change->is_void ? 0 : change_build(change, error);
}

/* At a boot, a blocklist whose entries are lost must not keep the others out. */
static void leave_out_lost(struct change *change)
{
	struct held_list *held;

	vec_for_each(held, &change->next.lists)
		if (held_is_in_image(held) && !held->options.allowlist &&
		    !change->next.filter_file && !shelf_has(&change->old.shelf, held))
			held->flags |= HELD_LEFT_OUT;
}

static int make_plan(struct change *change, change_plan *plan, void *context, struct error *error)
{
	change->is_void = change->sets_lists = false;
	image_free(&change->image);
	generation_copy(&change->next, &change->old.generation);
	if (!change->old.view.base)
		leave_out_lost(change);
	return plan(change, context, error);
}

/*
 * Whether the policy is still the one that was planned against. Its image may have been published
 * again meanwhile, so @planned then takes the one of @now.
 */
static bool follow_image(struct in_force *planned, struct in_force *now)
{
	const struct mapped older = planned->map;

	if (planned->generation.number != now->generation.number ||
	    planned->on_trial != now->on_trial || !planned->view.base != !now->view.base ||
	    !generation_equal(&planned->generation, &now->generation))
		return false;
	planned->map = now->map;
	planned->view = now->view;
	now->map = older;
	return true;
}

/*
 * Planning is slow, so it first runs with no lock. If another command has changed the policy by the
 * time that the lock is taken, it runs again under the lock.
 */
static int plan_and_lock(struct change *change, change_plan *plan, void *context,
			 struct error *error)
{
	AUTO_IN_FORCE struct in_force now = { 0 };

	if (instance_try_open(&change->instance, INSTANCE_READ, error) < 0 ||
	    in_force_open(&change->old, &change->instance, error))
		return -1;
	if (change->instance.state)
		instance_unlock(&change->instance);
	if (make_plan(change, plan, context, error))
		return -1;
	if (change->request.dry_run || (change->is_void && !change->request.interface))
		return 0;
	instance_close(&change->instance);
	if (trial_open_settled(&change->instance, INSTANCE_CREATE, error) ||
	    in_force_open(&now, &change->instance, error))
		return -1;
	if (follow_image(&change->old, &now))
		return 0;
	if (in_force_open(&change->old, &change->instance, error))
		return -1;
	return make_plan(change, plan, context, error);
}

/* `attach IFACE LIST` replaces the lists of every interface, so it must not drop one unasked. */
static int check_other_links(const struct change *change, struct error *error)
{
	const struct bw_view fresh = change_view(change);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(&change->old.view, &infos);
	const struct link *other;

	if (!change->lists_change || change->request.force)
		return 0;
	vec_for_each(other, &change->links)
		for (uint32_t i = 0; other != change->link && other->owner == OWNER_US && i < count;
		     i++)
			if (!view_find_list(&fresh, infos[i].name))
				return error_fail(
					error,
					"this would take the list %s away from %s, as all interfaces share one set; name every list, attach with no LIST, or use `load`",
					infos[i].name, other->name);
	return 0;
}

static int check_link(struct change *change, struct error *error)
{
	if (!change->request.interface)
		return 0;
	if (links_read(&change->instance, &change->links, error))
		return -1;
	change->link = links_find(&change->links, change->request.interface, error);
	if (!change->link || link_check(&change->links, change->link, change->request.mode, error))
		return -1;
	change->changed |= change->link->owner != OWNER_US || link_problem(change->link) ||
			   !link_is_in_mode(change->link, change->request.mode);
	return check_other_links(change, error);
}

/* Finds the hosts to spare, and sets @matter if a list holds one that has come or gone. */
static int gather_spared(struct change *change, bool *matter, struct error *error)
{
	AUTO_ALLOWANCES struct allowances old = { 0 }, differing = { 0 };

	if (spared_for_load(&change->spared, &change->old.view, !change->old.view.base, error))
		return -1;
	allowances_read(&old, &change->old.view, BW_ALLOW_SPARED);
	spared_missing(&change->old.view, &old, &change->spared, &differing);
	if (change->request.keep_spared) {
		allowances_add_all(&change->spared, &differing);
		allowances_free(&differing);
	}
	spared_missing(&change->old.view, &change->spared, &old, &differing);
	*matter |= differing.items.count > 0;
	return 0;
}

/* Sets @matter if an interface that is filtered, or is about to be, has changed its zones. */
static int gather_zones(struct change *change, bool *matter, struct error *error)
{
	const struct bw_view image = change_view(change);
	const struct link *link;

	if (!image_has_zones(&image))
		return 0;
	if (!change->links.count && links_read(&change->instance, &change->links, error))
		return -1;
	*matter |= change->request.rezone;
	vec_for_each(link, &change->links)
		if (link == change->link || link->owner == OWNER_US)
			*matter |= !link_zones_are_current(&change->links, link, &image);
	return 0;
}

/*
 * Whether @change->next needs a number and a record of its own. A boot reuses the confirmed
 * generation, unless a later one is on record.
 */
static bool is_new_generation(const struct change *change)
{
	const struct in_force *old = &change->old;

	if (!generation_equal(&change->next, &old->generation))
		return true;
	if (old->view.base)
		return change->lists_change || (old->is_lost && change->sets_lists);
	return !old->generation.number || old->generation.number != newest_number();
}

int change_add_host_part(struct change *change, struct error *error)
{
	const struct bw_view *old = &change->old.view;
	AUTO_ALLOWANCES struct allowances all = { 0 };
	bool differs;

	if (change->is_void)
		return 0;
	change->is_new = is_new_generation(change);
	differs = change->is_new || change->lists_change;
	if (gather_spared(change, &differs, error) || gather_zones(change, &differs, error))
		return -1;
	if (!differs)
		return 0;
	change->changed = true;
	if (!change->lists_change)
		image_copy(&change->image, old, bw_view_header(old)->portable_lines);
	allowances_add_all(&all, &change->allowlist);
	allowances_add_all(&all, &change->spared);
	if (image_set_allowances(&change->image, &all, error))
		return -1;
	return links_set_zones(&change->links, &change->image, error);
}

/* Without the service, only this brings bans back after a reboot. A failure stops no change. */
static void restore_bans(const struct change *change, enum restoring what, struct error *error)
{
	if (!change->request.leaves_bans && saved_bans_exist())
		saved_bans_restore(&change->instance, what, error);
}

static int make_and_commit(struct change *change, change_plan *plan, void *context,
			   struct error *error)
{
	if (plan_and_lock(change, plan, context, error) || check_link(change, error) ||
	    change_add_host_part(change, error))
		return -1;
	if (change->request.dry_run || (change->is_void && !change->link))
		return 0;
	restore_bans(change, RESTORE_ALLOWANCES, error);
	if (change_commit(change, error))
		return -1;
	restore_bans(change, RESTORE_ALL, error);
	return 0;
}

int change_run(struct change *change, change_plan *plan, void *context, struct error *error)
{
	const int result = make_and_commit(change, plan ?: keep_generation, context, error);

	if (change->instance.state)
		instance_unlock(&change->instance);
	if (result)
		change->changed = false;
	else if (plan && !change->is_void && !change->request.dry_run)
		history_tidy(&change->next, change->is_new && change->request.packs_history);
	return result;
}
