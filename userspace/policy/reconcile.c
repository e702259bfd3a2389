// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/reconcile.h"

#include "bans/rescue.h"
#include "limits/image.h"
#include "links/follow.h"

int reconcile_step(struct reconciling *how, const struct load_request *request, struct error *error)
{
	AUTO_CHANGE struct change change = { .request = *request };
	int result;

	change.request.leaves_bans = true;
	result = change_run(&change, NULL, NULL, error);
	how->changed |= change.changed;
	return result;
}

int reconcile_zones(struct error *error)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };

	if (in_force_read(&policy, error))
		return -1;
	if (!view_limits(&policy.view).count)
		return 0;
	return reconcile_step(&(struct reconciling){ 0 },
			      &(struct load_request){ .keep_spared = true }, error);
}

static int follow_links(struct reconciling *how, const struct config *config, struct error *error)
{
	const struct link_wishes wishes = config_link_wishes(config);
	AUTO_INSTANCE struct instance instance = { 0 };

	if (instance_open(&instance, INSTANCE_WRITE, error))
		return -1;
	return links_follow(&instance, &wishes,
			    (struct follow_options){ how->network_is_set_up, how->renews_programs },
			    &how->changed, error);
}

static int report_absent_links(const struct reconciling *how, const struct survey *survey,
			       struct error *error)
{
	const struct gap *gap;
	int result = 0;

	vec_for_each(gap, &survey->gaps) {
		if (gap->kind == GAP_NO_INTERFACE && how->needs_interfaces)
			result = error_fail(
				error,
				"there is no interface \"%s\"; it is attached as soon as it appears",
				gap->subject);
		else if (gap->kind == GAP_NO_INTERFACE && how->at_boot)
			error_warn(error,
				   "%s is not there yet; it is attached as soon as it appears",
				   gap->subject);
	}
	return result;
}

int reconcile(struct reconciling *how, struct error *error)
{
	/* A gateway that is gone for a moment must not lose its place. The next load tidies up. */
	struct load_request request = { .keep_spared = true };
	AUTO_SURVEY struct survey survey = { 0 };
	const struct gap *gap;
	bool needs_step;
	int result = 0;

	if (survey_take(&survey, SURVEY_HOST, error))
		return -1;
	if (!survey.is_loaded)
		return 0;
	needs_step = request.rezone = survey.zones_are_stale;
	vec_for_each(gap, &survey.gaps) {
		needs_step |= gap->kind == GAP_UNSPARED || gap->kind == GAP_UNFINISHED;
		how->changed |= gap->kind == GAP_UNFINISHED;
	}
	if (needs_step)
		result = reconcile_step(how, &request, error);
	if (rescue_sync(&how->changed, error))
		result = -1;
	if (follow_links(how, &survey.policy.generation.config, error))
		result = -1;
	if (how->changed && reconcile_zones(error))
		result = -1;
	if (report_absent_links(how, &survey, error))
		result = -1;
	return result;
}
