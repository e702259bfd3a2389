// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/numbers.h"

#include <inttypes.h>

#include "base/units.h"
#include "image/sizing.h"

enum {
	KEY_BITS = 0x700,
	KEY_HASHES,
};

double rate_argument(struct argp_state *state, const char *text)
{
	double rate = 0;

	if (!share_parse(text, RATE_LOWEST, RATE_HIGHEST, &rate))
		argp_error(state, "a rate is from 1e-9 to 0.1, such as 1e-4 or 1%%");
	return rate;
}

uint64_t count_argument(struct argp_state *state, const char *text, uint64_t most)
{
	uint64_t count = 1;

	if (!count_parse(text, most, &count))
		argp_error(state, "\"%s\" is not a whole number from 1 to %" PRIu64, text, most);
	return count;
}

static error_t parse_size(int key, char *argument, struct argp_state *state)
{
	struct approx_request *approx = state->input;

	if (key == KEY_BITS)
		approx->bits = count_argument(state, argument, APPROX_BITS_MAX);
	else if (key == KEY_HASHES)
		approx->hashes = count_argument(state, argument, APPROX_HASHES_MAX);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp approx_size_argp = {
	.options =
		(const struct argp_option[]){
			{ "bits", KEY_BITS, "M", 0,
			  "Give the approximate filter exactly this many bits", 0 },
			{ "hashes", KEY_HASHES, "K", 0, "Set this many bits for each of its keys",
			  0 },
			{ 0 },
		},
	.parser = parse_size,
};
