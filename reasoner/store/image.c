#include "store/image.h"

/// The texts go in one block, each with its NUL, and the pointers are made
/// again from the lengths.
static void copy_texts(GkgImage *image, GkgTerms *terms) {
  GkgTermData *data = terms->data.items;
  size_t size = 0;
  for (size_t i = 0; i < terms->data.count && image->status == GKG_OK; ++i) {
    size += data[i].length + (size_t)1;
  }
  const bool reading = gkg_image_is_reading(image);
  GkgArena scratch = {0};
  char *block =
      gkg_image_expect(image, !reading || size <= image->unread)
          ? gkg_arena_array(reading ? &terms->text : &scratch, size, 1)
          : NULL;
  if (!gkg_image_need(image, block != NULL) || !block) {
    return;
  }
  char *at = block;
  for (size_t i = 0; i < terms->data.count; ++i) {
    if (reading) {
      data[i].text = at;
    } else {
      memcpy(at, data[i].text, data[i].length);
    }
    at += data[i].length + (size_t)1;
  }
  gkg_image_bytes(image, block, size);
  gkg_arena_free(&scratch);
}

static void copy_terms(GkgImage *image, GkgTerms *terms) {
  GKG_IMAGE_VECTOR(image, terms->data);
  copy_texts(image, terms);
  GKG_IMAGE_VALUE(image, terms->slot_count);
  terms->slots = gkg_image_array(image, terms->slots, terms->slot_count,
                                 terms->slot_count, sizeof *terms->slots);
  GKG_IMAGE_VALUE(image, terms->blanks_made);
  GKG_IMAGE_VECTOR(image, terms->mint_keys);
}

static void copy_index(GkgImage *image, GkgIndex *index, uint32_t count,
                       uint32_t capacity) {
  GKG_IMAGE_VALUE(image, index->mask);
  GKG_IMAGE_VALUE(image, index->key_count);
  if (index->mask) {
    const size_t slots = (size_t)index->mask + 1;
    index->slots = gkg_image_array(image, index->slots, slots, slots,
                                   sizeof *index->slots);
    index->older = gkg_image_array(image, index->older, count,
                                   (size_t)capacity + 1, sizeof *index->older);
  }
}

static void copy_relation(GkgImage *image, GkgRelation *relation) {
  GKG_IMAGE_VALUE(image, relation->predicate);
  GKG_IMAGE_VALUE(image, relation->count);
  GKG_IMAGE_VALUE(image, relation->capacity);
  GKG_IMAGE_VALUE(image, relation->gone);
  GKG_IMAGE_VALUE(image, relation->mask);
  GKG_IMAGE_VALUE(image, relation->estimate);
  const uint32_t count = relation->committed = relation->count;
  const size_t slots = (size_t)relation->mask + 1;
  relation->rows = gkg_image_array(image, relation->rows, count,
                                   relation->capacity, sizeof *relation->rows);
  relation->flags =
      gkg_image_array(image, relation->flags, count, relation->capacity, 1);
  relation->slots = gkg_image_array(image, relation->slots, slots, slots,
                                    sizeof *relation->slots);
  for (int side = GKG_SUBJECT; side <= GKG_OBJECT; ++side) {
    copy_index(image, &relation->index[side], count, relation->capacity);
  }
}

static void copy_quads(GkgImage *image, GkgQuads *quads) {
  GKG_IMAGE_VALUE(image, quads->count);
  GKG_IMAGE_VALUE(image, quads->gone_count);
  GKG_IMAGE_VALUE(image, quads->capacity);
  const size_t capacity = quads->capacity;
  quads->rows = gkg_image_array(image, quads->rows, quads->count, capacity,
                                sizeof *quads->rows);
  quads->gone = gkg_image_array(image, quads->gone, capacity, capacity,
                                sizeof *quads->gone);
  quads->slots = gkg_image_array(image, quads->slots, capacity * 2,
                                 capacity * 2, sizeof *quads->slots);
  for (size_t i = 0; i < GKG_COUNT(quads->index); ++i) {
    copy_index(image, &quads->index[i], quads->count, quads->capacity);
  }
}

void gkg_image_store(GkgImage *image, GkgStore *store) {
  copy_terms(image, store->terms);
  gkg_image_tuples(image, &store->predicates);
  gkg_image_tuples(image, &store->named);
  const size_t count = gkg_image_count(image, store->relations.count);
  for (size_t i = 0; i < count && image->status == GKG_OK; ++i) {
    if (gkg_image_is_reading(image)) {
      GkgRelation *relation =
          GKG_RESERVE(store->relations, 1) ? gkg_relation_new(GKG_ANY) : NULL;
      if (!gkg_image_need(image, relation != NULL)) {
        return;
      }
      store->relations.items[store->relations.count++] = relation;
    }
    copy_relation(image, store->relations.items[i]);
  }
  copy_quads(image, &store->quads);
}
