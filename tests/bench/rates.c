// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Approximate mode's measured rate and size, over what was asked for. A JSON object a line. */
#include <math.h>

#include "report/json.h"
#include "report/terminal.h"
#include "support/rates.h"

#define KEYS 200000
#define POSITIVES 10000
#define QUERIES_MAX 1e9

int main(void)
{
	static const double rates[] = { 1e-2, 1e-3, 1e-4, 1e-6 };
	uint64_t missed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rates) * BW_KINDS * PATTERNS; i++) {
		const double rate = rates[i / PATTERNS / BW_KINDS];
		struct rate_trial trial = { .kind = i / PATTERNS % BW_KINDS,
					    .pattern = i % PATTERNS,
					    .rate = rate,
					    .keys = KEYS,
					    .queries =
						    (uint64_t)fmin(POSITIVES / rate, QUERIES_MAX) };

		rate_trial_run(&trial);
		missed += trial.missed;
		json_object(NULL);
		json_real("rate", rate);
		json_string("keys", rate_trial_keys(&trial));
		json_uint("queries", trial.queries);
		json_uint("false_negatives", trial.missed);
		json_real("rate_over_requested", trial.measured / rate);
		json_real("size_over_classic", trial.size_over_classic);
		json_object_end();
		fflush(stdout);
	}
	return missed ? EXIT_ERROR : EXIT_OK;
}
