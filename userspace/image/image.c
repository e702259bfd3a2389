// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/image.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "filter/approx.h"
#include "image/tables.h"

void image_start(struct image *image)
{
	struct bw_header *header;

	image->lines.count = 0;
	image_alloc(image, BW_PAGE_LINES);
	header = image_header(image);
	header->magic = BW_IMAGE_MAGIC;
	header->version = BW_IMAGE_VERSION;
	header->lines = header->portable_lines = BW_PAGE_LINES;
	header->built = time(NULL);
	arc4random_buf(&header->seed, sizeof(header->seed));
	salts_draw(header);
}

void image_copy(struct image *image, const struct bw_view *view, uint32_t lines)
{
	image->lines.count = 0;
	image_append(image, view->base, (size_t)lines * BW_LINE_BYTES);
}

static void *extend(struct image *image, size_t lines)
{
	if (image->lines.count + lines > BW_IMAGE_LINES_MAX)
		die("the filter would take over 32 GiB; load less, or use --approximate");
	return vec_extend(&image->lines, lines, BW_LINE_BYTES);
}

uint32_t image_alloc(struct image *image, size_t lines)
{
	memset(extend(image, lines), 0, lines * BW_LINE_BYTES);
	return image->lines.count - lines;
}

uint32_t image_append(struct image *image, const void *bytes, size_t size)
{
	const size_t lines = lines_for(size);
	char *to = extend(image, lines);

	if (size)
		memset(mempcpy(to, bytes, size), 0, lines * BW_LINE_BYTES - size);
	return image->lines.count - lines;
}

void image_end_page(struct image *image)
{
	image_alloc(image, roundup(image->lines.count, BW_PAGE_LINES) - image->lines.count);
	image_header(image)->lines = image->lines.count;
}

void image_free(struct image *image)
{
	vec_free(&image->lines);
}

const void *view_extent(const struct bw_view *view, struct bw_extent extent, size_t size)
{
	if (!extent.count || extent.line + lines_for(extent.count * size) > view->lines)
		return NULL;
	return view->base + extent.line;
}

uint32_t view_lists(const struct bw_view *view, const struct bw_list_info **lists)
{
	const struct bw_header *header = bw_view_header(view);

	*lists = header ? view_extent(view, header->lists, sizeof(**lists)) : NULL;
	return *lists ? MIN(header->lists.count, BW_LISTS_MAX) : 0;
}

bool view_approx_is_sound(const struct bw_view *view)
{
	const struct bw_approx *approx = &bw_view_header(view)->approx;

	if (!view_extent(view, (struct bw_extent){ approx->line, approx->lines }, BW_LINE_BYTES) ||
	    !approx->key_lines || approx->key_lines > BW_APPROX_LINES_MAX)
		return false;
	if (approx->scattered)
		return approx->line_bits && approx->line_bits <= BW_LINE_BITS &&
		       approx->hashes <= approx->key_lines * BW_SCATTER_BITS_MAX;
	return approx->line_bits == BW_LINE_BITS && approx->rows &&
	       approx->rows == approx->lines / approx->key_lines &&
	       approx->hashes == approx->key_lines * bw_row_width(approx);
}

bool view_is_sound(const struct bw_view *view)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_extent bloom = { header->bloom.line, header->bloom.words };
	const struct bw_list_info *lists;
	const uint32_t count = view_lists(view, &lists);

	for (uint32_t i = 0; i < count; i++)
		if (!memchr(lists[i].name, '\0', sizeof(lists[i].name)))
			return false;
	return header->portable_lines == view->lines && count == header->lists.count &&
	       header->ranges.classes.plain == count && header->lists.line >= BW_PAGE_LINES &&
	       !header->allowances.count && !header->limits.count &&
	       !header->allow.tree[BW_IPV4].line && !header->allow.tree[BW_IPV6].line &&
	       !header->zones_off.line && !header->overruled[BW_IPV4].count &&
	       !header->overruled[BW_IPV6].count &&
	       (!header->destinations.count ||
		(header->destinations.line % BW_PAGE_LINES == 0 &&
		 view_extent(view, header->destinations, BW_LINE_BYTES))) &&
	       (!bloom.count || view_extent(view, bloom, sizeof(uint32_t))) &&
	       (!header->approx.kinds || view_approx_is_sound(view));
}

uint32_t view_find_list(const struct bw_view *view, const char *name)
{
	const struct bw_list_info *lists;
	const uint32_t count = view_lists(view, &lists);

	for (uint32_t i = 0; i < count; i++)
		if (!strncmp(lists[i].name, name, sizeof(lists[i].name)))
			return i + 1;
	return 0;
}
