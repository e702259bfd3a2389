// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/configured.h"

#include <stdlib.h>

#include "config/text.h"
#include "feeds/feed.h"
#include "generations/confirmed.h"
#include "generations/state_file.h"
#include "kernel/marks.h"

#define ON_TRIAL \
	"a change is on trial, so the lists stay as they are; run `bloomwall confirm` or let it expire"
#define BY_HAND \
	"the lists in force were loaded by hand, so they stay; `bloomwall load` with no LIST returns to the configured ones"
#define DECLINED \
	"this configuration was tried and not confirmed, or was rolled back, so the one before it stays; mend it, or run `bloomwall load`"
#define UNWRITABLE \
	"the state directory cannot be written, so any edit since the confirmed generation counts as tried and not confirmed"
#define LOST \
	"the record of the confirmed generation is lost, and with it what was loaded by hand; `bloomwall load` accepts that"
#define OVERTAKEN \
	"the policy or its configuration changed during this update, so only the lists were refreshed"

static void fall_short(struct configured *configured, const char *cause, struct error *error)
{
	error_set(error, "%s", cause);
	refresh_note_failure(&configured->refresh, cause);
}

/*
 * Whether the operator changed the policy or the file during the downloads. That change then wins.
 */
static bool is_overtaken(const struct configured *configured, const struct in_force *old,
			 struct error *error)
{
	AUTO_CONFIG struct config now = { 0 };

	return old->generation.number != configured->read_under || config_read(&now, error) ||
	       strcmp(now.text, configured->config->text) != 0;
}

static void drop_lists_by_hand(struct generation *next)
{
	struct held_list *lists = next->lists.items;

	for (size_t i = next->lists.count; i--;)
		if (lists[i].flags & HELD_BY_HAND && !(lists[i].flags & HELD_ALLOWANCES))
			held_lists_remove(&next->lists, &lists[i]);
	held_lists_add_all(&next->lists, &next->displaced);
	held_lists_free(&next->displaced);
	next->by_hand = false;
	next->filter_file = 0;
}

/* `load` and a boot return to the configured lists. A restart or an upgrade does not. */
static void adopt(struct configured *configured, struct change *change, struct error *error)
{
	const enum occasion occasion = configured->refresh.occasion;
	struct generation *next = &change->next;

	configured->is_adopted = true;
	config_free(&next->config);
	config_from_text(&next->config, configured->config->text, error);
	if (occasion == OCCASION_LOAD ||
	    (!change->old.view.base && next->config.lists.count &&
	     !held_lists_have(&next->lists, NULL, HELD_BY_HAND | HELD_ROLLED_BACK)))
		drop_lists_by_hand(next);
	if (occasion == OCCASION_LOAD)
		vec_free(&next->limits_by_hand);
	if (!next->by_hand)
		next->approx = (struct approx_request){ .rate = next->config.approximate };
}

static void consider_config(struct configured *configured, struct change *change,
			    struct error *error)
{
	struct refresh *refresh = &configured->refresh;

	if (refresh->occasion == OCCASION_UPDATE && is_overtaken(configured, &change->old, error)) {
		error_warn(error, OVERTAKEN);
		refresh->occasion = OCCASION_TIMER;
		refresh->named = NULL;
		configured->config = NULL;
	} else if (refresh->occasion != OCCASION_LOAD &&
		   config_is_declined(configured->config, &change->old.generation)) {
		fall_short(configured, DECLINED, error);
	} else {
		adopt(configured, change, error);
	}
}

/* Says that the lists were not refreshed. That is a failure, except at the service's start. */
static void say_lists_stay(struct configured *configured, const struct change *change,
			   const char *cause, struct error *error)
{
	const struct config *config = configured->config ?: &change->next.config;

	if (config->lists.count && configured->refresh.occasion == OCCASION_START)
		error_warn(error, "%s", cause);
	else if (config->lists.count)
		fall_short(configured, cause, error);
}

static bool has_lists_in_image(const struct generation *generation)
{
	const struct held_list *held;

	vec_for_each(held, &generation->lists)
		if (held_is_in_image(held))
			return true;
	return false;
}

/*
 * A boot looks no name up, as it has no network yet. `load` fails for a name with no address, since
 * the lists could then lock that host out.
 */
static int refresh_hosts(struct configured *configured, struct change *change, struct error *error)
{
	const enum occasion occasion = configured->refresh.occasion;
	const bool is_boot =
		occasion == OCCASION_START && !change->old.view.base && change->next.number;

	allowed_hosts_refresh(&configured->hosts, change, !is_boot, error);
	if (occasion == OCCASION_LOAD && configured->hosts.lacks_addresses)
		return error_fail(error, "nothing was changed");
	if (occasion != OCCASION_START && occasion != OCCASION_LOAD && configured->hosts.failure)
		refresh_note_failure(&configured->refresh, configured->hosts.failure);
	return 0;
}

/*
 * If the disk is unwritable at a boot, it may also have failed to note a trial before it. So no
 * edit since the confirmed generation is trusted.
 */
static void decline_edits_if_unwritable(const struct configured *configured, struct change *change,
					struct error *error)
{
	change->declines_edits = !change->old.view.base && change->old.generation.number &&
				 occasion_is_unattended(configured->refresh.occasion) &&
				 !change->request.dry_run && !state_files_can_be_written();
	if (!change->declines_edits)
		return;
	error_warn(error, UNWRITABLE);
	if (configured->config)
		decline_config(configured->config, &change->old.generation, error);
}

static int plan_configured(struct change *change, void *context, struct error *error)
{
	struct configured *configured = context;
	struct refresh *refresh = &configured->refresh;
	const bool is_load = refresh->occasion == OCCASION_LOAD;

	refresh_free(refresh);
	configured->is_adopted = false;
	if (!is_load && change->old.on_trial) {
		say_lists_stay(configured, change, ON_TRIAL, error);
		return change_build(change, error);
	}
	if (!is_load && !change->old.generation.number && confirmed_is_expected()) {
		fall_short(configured, LOST, error);
		if (!change->request.dry_run)
			mark_set(MARK_LOST, LOST);
	}
	decline_edits_if_unwritable(configured, change, error);
	if (configured->config)
		consider_config(configured, change, error);
	change->is_void = refresh->occasion == OCCASION_TIMER && !change->next.number;
	if (change->is_void)
		return 0;
	if (refresh_hosts(configured, change, error))
		return -1;
	if (change->next.by_hand)
		say_lists_stay(configured, change, BY_HAND, error);
	change->sets_lists = configured->is_adopted && !change->next.by_hand;
	if (change->request.allowlist)
		hold_allowlist(&change->next, &change->old.shelf, change->request.allowlist);
	if (refresh_lists(refresh, change, configured->is_adopted, error))
		return -1;
	if (is_load && change->next.config.lists.count && !has_lists_in_image(&change->next))
		return error_fail(error, "nothing was changed");
	return 0;
}

/* After the commit, so that a feed's copy is never one that did not go into force. */
static void accept_downloads(struct refresh *refresh, const struct config *config,
			     struct error *error)
{
	const struct held_list *held;

	vec_for_each(held, &refresh->fetched)
		if (feed_accept(config_find(config, held->name),
				strings_include(refresh->forced, held->name), error))
			refresh_note_failure(refresh, error->cause);
}

int configured_change(struct configured *configured, struct change *change, struct error *error)
{
	const struct load_request *request = &change->request;
	struct refresh *refresh = &configured->refresh;
	AUTO_GENERATION struct generation confirmed = { 0 };

	/*
	 * Declined before the trial starts, so that no boot takes it even if this command is
	 * killed.
	 */
	if (request->trial && !request->dry_run) {
		generation_read(&confirmed, confirmed_number());
		decline_config(configured->config, &confirmed, error);
	}
	if (change_run(change, plan_configured, configured, error))
		return -1;
	if (!request->dry_run && configured->hosts.failure)
		mark_set(MARK_LOOKUP, configured->hosts.failure);
	else if (!request->dry_run && !change->old.on_trial)
		mark_clear(MARK_LOOKUP);
	if (refresh->occasion == OCCASION_UPDATE || refresh->occasion == OCCASION_TIMER) {
		accept_downloads(refresh, &change->next.config, error);
	} else if (refresh->occasion == OCCASION_LOAD && !request->trial && !request->dry_run) {
		declined_forget_all();
		mark_clear(MARK_LOST);
	}
	return 0;
}

void configured_free(struct configured *configured)
{
	refresh_free(&configured->refresh);
	allowed_hosts_free(&configured->hosts);
}
