#include "check/suppressions.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/fail.h"
#include "support/temporary_folder.h"

namespace weft::check {
namespace {

class SuppressionFile : public testing::Test {
 protected:
  bool is_covered_by(const std::string& text) const {
    std::ofstream(path) << text;
    return Suppressions::read(path).covers(race);
  }

  const test::TemporaryFolder folder;
  const std::string path = folder.path() + "/known.supp";
  const Report race{.kind = Kind::DataRace,
                    .message = "two\nlines",
                    .sites = {{.file = "/lib/sort/scan.comp", .line = 12}, {.file = "main.comp", .line = 3}},
                    .shader = "shader 1234-abcd",
                    .pipeline = "Sort [pass 2]"};
};

TEST_F(SuppressionFile, NamesALineAFileAShaderOrAPipeline) {
  for (const char* rule : {"data race: scan.comp:12", "data race: main.comp:3", "*: sort/scan.comp", "*: sort/*",
                           "data race: shader 1234-*", "*: pipeline Sort [pass 2]"})
    EXPECT_TRUE(is_covered_by(rule)) << rule;
  for (const char* rule : {"", "NaN: scan.comp:12", "*: scan.comp:1", "*: can.comp", "# *: *", "*: pipeline Sort"})
    EXPECT_FALSE(is_covered_by(rule)) << rule;
}

TEST_F(SuppressionFile, IsReadAsPeopleSaveIt) {
  EXPECT_TRUE(is_covered_by("\xef\xbb\xbf# known\r\n\r\n  Data-Race :  scan.comp:12  # not ours\r\n"));
}

TEST_F(SuppressionFile, NamesABadLine) {
  for (const char* text : {"\nrace: scan.comp", "\nscan.comp", "\nNaN:"})
    EXPECT_THAT([&] { is_covered_by(text); }, testing::ThrowsMessage<Error>(testing::HasSubstr("known.supp:2: `")));
  EXPECT_THROW(Suppressions::read(folder.path()), Error);
  EXPECT_THROW(Suppressions::read(path + ".absent"), Error);
}

TEST_F(SuppressionFile, GainsOnlyWhatItLacks) {
  std::ofstream(path) << "NaN: water.frag";
  add_suppressions(path, {race, race});
  add_suppressions(path, {race});
  std::ifstream file(path);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(file), {}),
            "NaN: water.frag\n# two?lines\ndata race: scan.comp:12\n");
}

}  // namespace
}  // namespace weft::check
