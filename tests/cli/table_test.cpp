// Numbers in text, as they are really saved.
#include "host/data/table.h"

#include <gmock/gmock.h>

#include "host/data/raw_bytes.h"
#include "weft/error.h"

namespace weft::host {
namespace {

std::string cells_of(const char* name, std::string_view text) {
  std::string cells;
  try {
    for (const std::string_view cell : parse_table(text, name).cells) cells.append(cell) += ' ';
  } catch (const Error& error) {
    return error.what();
  }
  return cells;
}

TEST(Table, ReadsWhatCanMeanOnlyOneThing) {
  for (const char* text :
       {"1,2\n3,4", "1,2,\n3,4,\n", "1;2\n3;4\n;\n;\n", "1;2\r\n3;4\r\n\r\n", "1,2\r\r\n3,4\r\r\n", "1\r2\r3\r4\r",
        "1\r\r\n2\r\r\n3\r\r\n4", "# x y\n1 2\n3 4\n", "1, 2\n\n3, 4\n", "\"1\"\t\"2\"\n3\t4\n\t\n", "1, 2,\t3, 4"})
    EXPECT_EQ(cells_of("a.csv", text), "1 2 3 4 ") << text;
  EXPECT_EQ(cells_of("a.txt", "\n1\t\t2\n3\t\t4\n"), "1 2 3 4 ");
  EXPECT_EQ(cells_of("a.txt", "100 200\n300 400\n"), "100 200 300 400 ");
  EXPECT_EQ(cells_of("a.txt", "1,2,3 4,5,6"), "1 2 3 4 5 6 ");
  EXPECT_EQ(cells_of("a.txt", "001 002\n1,0 ,5"), "001 002 1 0 5 ");
  EXPECT_EQ(cells_of("a.csv", "1,0.5\n1,234.5\n"), "1 0.5 1 234.5 ");
}

TEST(Table, PassesOverATitleAndTheNamesOfColumns) {
  for (const char* text : {"x,y\n1,2\n3,4\n", "\"x\";\"y\"\r\n1;2\r\n3;4\r\n", "Run 12, wind tunnel\n\nx;y\n1;2\n3;4",
                           "Points,\n,\nx (m),y (m)\n1,2\n3,4", "sep=;\n1;2\n3;4", "x y\n1 2\n3 4",
                           "x,y,\n1,2,\n3,4,\n", "Heights\n\n1\n2\n3\n4", "Heights of 4 trees\n1\n2\n3\n4"})
    EXPECT_EQ(cells_of("a.csv", text), "1 2 3 4 ") << text;
  EXPECT_THAT(cells_of("a.csv", "Title\n\nx,y\n1,2\n3,z\n"), testing::HasSubstr("line 5,"));
}

TEST(Table, TakesNoRowForAHeading) {
  for (const char* text : {"n/a,2\n3,4", "NA,NA\n3,4", "n/a\n2\n3", "x,y\nNA,NA\n3,4", "#N/A,#DIV/0!\n3,4",
                           "1kg,2kg\n3,4", "about 1\n2", "NA ? 3\n4 5 6", "a,1\nb,2", "x,y\n"})
    EXPECT_THAT(cells_of("a.csv", text), testing::HasSubstr("is not a number")) << text;
  for (const char* text : {",x,y\n0,1,2\n1,3,4\n", ",x\n0,1\n1,3\n", "\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n"})
    EXPECT_THAT(cells_of("a.csv", text), testing::HasSubstr("row numbers")) << text;
}

TEST(Table, RefusesNumbersThatItsSeparatorsWouldSplit) {
  const std::pair<const char*, const char*> files[] = {{"a.tsv", "1,5\t2,25\n3,5\t4,75\n"},
                                                       {"a.txt", "1,5 2,25\n3,5 4,75\n"},
                                                       {"a.txt", "1\t2,25\n3\t4,5e-3\n"},
                                                       {"a.tsv", "1,5\n2,25\n"},
                                                       {"a.csv", "1,5\n2,05\n"},
                                                       {"a.csv", "1 234;2 500\n"},
                                                       {"a.csv", "1 234,2 500\n"},
                                                       {"a.csv", "1 234\n2 500\n"},
                                                       {"a.txt", "1 234\n3 000\n"},
                                                       {"a.tsv", "1,234.5\t2\n"},
                                                       {"a.tsv", "1.234,5\t2\n"},
                                                       {"a.txt", "1,000,000\n"}};
  for (const auto& [name, text] : files)
    EXPECT_THAT(cells_of(name, text), testing::HasSubstr("could be one number or several")) << text;
}

TEST(Table, RefusesGaps) {
  const std::pair<const char*, const char*> files[] = {{"a.tsv", "1\t\t2\n3\t\t4\n"}, {"a.tsv", "\t1\n\t2\n"},
                                                       {"a.tsv", "1\t2\n\t\n3\t4\n"}, {"a.txt", "1\t\t3\n4\t5\t6\n"},
                                                       {"a.csv", "1\n\n3\n"},         {"a.csv", "\r\n2\r\n3"},
                                                       {"a.txt", "1\r\r3\r"},         {"a.csv", "1;;3\n"}};
  for (const auto& [name, text] : files)
    EXPECT_THAT(cells_of(name, text), testing::HasSubstr("every cell needs a value")) << text;
  EXPECT_THAT(cells_of("a.csv", "1\n#DIV/0!\n3\n"), testing::HasSubstr("line 2, is not a number"));
  EXPECT_THAT(cells_of("a.csv", "0,1\n0.5,1.5\n"), testing::HasSubstr("the numbers of its columns"));
}

TEST(Table, TakesNoTextOrContainerAsFloats) {
  for (const char* bytes : {R"({"positions": [1.5]})", "x,y\nfirst,second\n", "PK\x03\x04",
                            "\xef\xbb\xbf"
                            "1 2 3"}) {
    EXPECT_THROW(check_raw_bytes(bytes, "a.dat", true), Error) << bytes;
    EXPECT_NO_THROW(check_raw_bytes(bytes, "a.bin", true)) << bytes;
  }
  EXPECT_NO_THROW(check_raw_bytes("words to count\n", "a.md", false));
  EXPECT_THROW(check_raw_bytes("[1, 2]", "a.json", false), Error);
  EXPECT_NO_THROW(check_raw_bytes(std::string("\0\0\x80\x3f", 4), "a.f32", true));
}

}  // namespace
}  // namespace weft::host
