// The properties that Vulkan's chapters on tessellation and on invariance ask of the tessellator.
#include "graphics/tessellation/tessellator.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace weft::graphics {
namespace {

using testing::ElementsAre;
using Coordinates = std::pair<float, float>;
using DomainTriangles = std::set<std::set<Coordinates>>;

DomainMesh mesh_of(const TessellationMode& mode, const TessellationLevels& levels) {
  return Tessellator(mode).tessellate(levels);
}

double area_of(const DomainMesh& mesh, size_t first) {
  const auto [a, b, c] = std::array{mesh.points[mesh.corners[first]], mesh.points[mesh.corners[first + 1]],
                                    mesh.points[mesh.corners[first + 2]]};
  return (double{b.u - a.u} * (c.v - a.v) - double{c.u - a.u} * (b.v - a.v)) / 2;
}

/// How far a point is from the edge that an outer level divides.
float distance_from_edge(Domain domain, u32 edge, DomainPoint p) {
  return std::array{p.u, p.v, domain == Domain::Quads ? 1 - p.u : 1 - p.u - p.v, 1 - p.v}[edge];
}

std::set<float> places_on_edge(const DomainMesh& mesh, Domain domain, u32 edge) {
  std::set<float> places;
  for (const DomainPoint& p : mesh.points)
    if (distance_from_edge(domain, edge, p) == 0) places.insert(edge % 2 == 0 ? p.v : p.u);
  return places;
}

DomainTriangles triangles_away_from(const DomainMesh& mesh, Domain domain, u32 edge) {
  DomainTriangles triangles;
  for (size_t first = 0; first < mesh.corners.size(); first += 3) {
    std::set<Coordinates> corners;
    bool touches = false;
    for (size_t i = first; i < first + 3; ++i) {
      const DomainPoint p = mesh.points[mesh.corners[i]];
      corners.emplace(p.u, p.v);
      touches |= distance_from_edge(domain, edge, p) == 0;
    }
    if (!touches) triangles.insert(corners);
  }
  return triangles;
}

bool has_ring_on_edge(const TessellationMode& mode, const TessellationLevels& levels) {
  return mode.spacing == Spacing::FractionalOdd &&
         (levels.inner[0] <= 1 || (mode.domain == Domain::Quads && levels.inner[1] <= 1));
}

/// Calls `check` for each surface, each spacing and some levels, whole and not.
void for_random_patches(auto check) {
  std::mt19937 random(1);
  for (u32 trial = 0; trial < 120; ++trial) {
    const auto level = [&] {
      const float quarters = 1 + random() % (trial % 20 < 3 ? 280 : 28);
      return quarters / 4;
    };
    SCOPED_TRACE(trial);
    check(TessellationMode{trial % 2 == 0 ? Domain::Triangles : Domain::Quads, static_cast<Spacing>(trial % 3), false,
                           random() % 2 == 0, random() % 2 == 0},
          TessellationLevels{{level(), level(), level(), level()}, {level(), level()}});
  }
}

TEST(Tessellator, CoversTheDomainOnceWithTrianglesOfOneWinding) {
  for_random_patches([](const TessellationMode& mode, const TessellationLevels& levels) {
    const DomainMesh mesh = mesh_of(mode, levels);
    const double sign = mode.is_clockwise == mode.origin_is_lower_left ? -1 : 1;
    double total = 0;
    std::set<std::pair<u16, u16>> edges;
    for (size_t first = 0; first < mesh.corners.size(); first += 3) {
      ASSERT_TRUE(sign * area_of(mesh, first) > 0 || (has_ring_on_edge(mode, levels) && area_of(mesh, first) == 0));
      total += sign * area_of(mesh, first);
      for (u32 i = 0; i < 3; ++i)
        ASSERT_TRUE(edges.emplace(mesh.corners[first + i], mesh.corners[first + (i + 1) % 3]).second);
    }
    EXPECT_EQ(total, mode.domain == Domain::Quads ? 1 : 0.5);
    if (has_ring_on_edge(mode, levels)) return;
    size_t border = 0;
    for (u32 edge = 0; edge < (mode.domain == Domain::Quads ? 4U : 3U); ++edge)
      border += places_on_edge(mesh, mode.domain, edge).size() - 1;
    EXPECT_EQ(std::ranges::count_if(edges,
                                    [&](auto edge) {
                                      return !edges.contains({edge.second, edge.first});
                                    }),
              border);
  });
}

TEST(Tessellator, DividesAnEdgeSymmetricallyAndByItsOwnLevelAlone) {
  for_random_patches([](const TessellationMode& mode, const TessellationLevels& levels) {
    if (has_ring_on_edge(mode, levels)) return;
    const DomainMesh mesh = mesh_of(mode, levels);
    for (u32 edge = 0; edge < (mode.domain == Domain::Quads ? 4U : 3U); ++edge) {
      const std::set<float> places = places_on_edge(mesh, mode.domain, edge);
      const DomainMesh line = mesh_of({Domain::Isolines, mode.spacing}, {{1, levels.outer[edge]}});
      EXPECT_EQ(places, places_on_edge(line, Domain::Quads, 1));
      for (const float place : places) ASSERT_TRUE(places.contains(1 - place) && 1 - (1 - place) == place);
    }
  });
}

TEST(Tessellator, MovesOnlyTheTrianglesAlongAnEdgeWithItsLevel) {
  for_random_patches([](TessellationMode mode, TessellationLevels levels) {
    levels.outer[1] += 1;
    const DomainTriangles before = triangles_away_from(mesh_of(mode, levels), mode.domain, 0);
    levels.outer[0] += 3;
    mode.is_clockwise = !mode.is_clockwise;
    EXPECT_EQ(triangles_away_from(mesh_of(mode, levels), mode.domain, 0), before);
  });
}

TEST(Tessellator, PutsNothingInsideAtAnOddInnerLevelOfOne) {
  for (const Domain domain : {Domain::Triangles, Domain::Quads}) {
    for (const DomainPoint& p : mesh_of({domain, Spacing::FractionalOdd}, {{5, 3, 1, 2}, {1, 1}}).points)
      EXPECT_EQ(p.u * p.v * distance_from_edge(domain, 2, p) * (1 - p.v), 0);
  }
}

TEST(Tessellator, SpacesPointsAsTheLevelSays) {
  const auto places = [](Spacing spacing, float level) {
    return places_on_edge(mesh_of({Domain::Isolines, spacing}, {{1, level}}), Domain::Quads, 1);
  };
  const auto near = [](float place) { return testing::FloatNear(place, 1e-6); };
  EXPECT_THAT(places(Spacing::Equal, 3.1), ElementsAre(0, 0.25, 0.5, 0.75, 1));
  EXPECT_THAT(places(Spacing::FractionalEven, 0.5), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(places(Spacing::FractionalEven, 2.5), ElementsAre(0, near(0.4), 0.5, near(0.6), 1));
  EXPECT_THAT(places(Spacing::FractionalOdd, 1), ElementsAre(0, 1));
  EXPECT_THAT(places(Spacing::FractionalOdd, 4), ElementsAre(0, 0.25, 0.375, 0.625, 0.75, 1));
  EXPECT_EQ(places(Spacing::Equal, INFINITY).size(), 65);
  EXPECT_EQ(places(Spacing::FractionalOdd, 1e9).size(), 64);
}

TEST(Tessellator, MakesAsManyPrimitivesAsTheSpecificationCounts) {
  const auto count = [](const TessellationMode& mode, const TessellationLevels& levels) {
    return mesh_of(mode, levels).corners.size() / mode.corner_count();
  };
  EXPECT_EQ(count({Domain::Triangles}, {{1, 1, 1, 9}, {1, 9}}), 1);
  EXPECT_EQ(count({Domain::Triangles}, {{2, 1, 1}, {1}}), 4);
  EXPECT_EQ(count({Domain::Triangles, Spacing::FractionalOdd}, {{3, 1, 1}, {1}}), 9);
  EXPECT_EQ(count({Domain::Triangles}, {{5, 5, 5}, {5}}), 37);
  EXPECT_EQ(count({Domain::Quads}, {{1, 1, 1, 1}, {-1, NAN}}), 2);
  EXPECT_EQ(count({Domain::Quads}, {{64, 64, 64, 64}, {64, 64}}), 8192);
  EXPECT_EQ(count({Domain::Isolines, Spacing::FractionalEven}, {{3, 3}}), 12);
  EXPECT_EQ(count({Domain::Triangles, Spacing::Equal, true}, {{4, 4, 4}, {4}}), 19);
  EXPECT_EQ(count({Domain::Quads, Spacing::Equal, true}, {{1, 2, 3, 4}, {4, 2}}), 13);
}

TEST(Tessellator, CountsPrimitivesWithoutMakingThem) {
  for_random_patches([](TessellationMode mode, const TessellationLevels& levels) {
    for (const Domain domain : {mode.domain, Domain::Isolines}) {
      for (const bool makes_points : {false, true}) {
        mode = {domain, mode.spacing, makes_points};
        for (const TessellationLevels& tried : {levels, {{1, 1, 1, 1}, {1, 1}}, {{1, 0, 1, 1}}})
          EXPECT_EQ(count_primitives(mode, tried) * mode.corner_count(), mesh_of(mode, tried).corners.size());
      }
    }
  });
}

TEST(Tessellator, PutsInnerPointsWhereTheSpecificationDraws) {
  const auto has = [](const DomainMesh& mesh, float u, float v) {
    return std::ranges::any_of(mesh.points, [&](DomainPoint p) { return std::hypot(p.u - u, p.v - v) < 1e-6; });
  };
  const DomainMesh triangle = mesh_of({Domain::Triangles}, {{1, 1, 1}, {4}});
  EXPECT_TRUE(has(triangle, 1 / 3.0, 1 / 3.0) && has(triangle, 1 / 6.0, 2 / 3.0) && has(triangle, 5 / 12.0, 1 / 6.0));
  EXPECT_TRUE(has(mesh_of({Domain::Quads}, {{1, 1, 1, 1}, {4, 2}}), 0.25, 0.5));
}

TEST(Tessellator, JoinsEachRingOfAQuadToTheNextAtEveryCorner) {
  const DomainMesh mesh = mesh_of({Domain::Quads}, {{3, 5, 8, 9}, {16, 8}});
  const auto ring_of = [&](size_t corner) {
    const auto [u, v] = mesh.points[mesh.corners[corner]];
    return std::min(16 * std::min(u, 1 - u), 8 * std::min(v, 1 - v));
  };
  for (size_t first = 0; first < mesh.corners.size(); first += 3)
    EXPECT_FALSE(ring_of(first) == ring_of(first + 1) && ring_of(first) == ring_of(first + 2)) << first;
}

TEST(Tessellator, DiscardsAPatchOnlyForALevelThatItsDomainUses) {
  Tessellator tessellator({Domain::Triangles});
  for (const float level : {0.0F, -1.0F, NAN}) {
    EXPECT_EQ(tessellator.tessellate({{1, 1, 1, level}, {level, level}}).points.size(), 3);
    EXPECT_TRUE(tessellator.tessellate({{1, 1, level, 1}, {1, 1}}).points.empty());
  }
}

}  // namespace
}  // namespace weft::graphics
