//! Runs generated cases on the mock driver: `mock API PROFILE FIRST COUNT [FOLDER]`. With a folder,
//! each failing case is written there. It fails on a finding, or if under 95% are conclusive.

use std::error::Error;
use std::fs;
use std::path::Path;

use shakedown_mock_driver::{Api, Driver, Finding};
use shakedown_oracles::Profile;

const USAGE: &str = "usage: mock gl|gles|vulkan PROFILE FIRST COUNT [FOLDER]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [api, profile, first, count, folder @ ..] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let api = Api::ALL.into_iter().find(|it| it.name() == api).ok_or(USAGE)?;
    let profile = Profile::from_name(profile).ok_or(USAGE)?;
    let (first, count): (u64, u64) = (first.parse()?, count.parse()?);
    let survey = Driver::conforming(api).survey(profile, first..first + count);
    println!("{survey}");
    if let [folder] = folder {
        fs::create_dir_all(folder)?;
        for Finding { seed, test, .. } in &survey.findings {
            let name = format!("{}-{}-{seed}.shader_test", api.name(), profile.name());
            fs::write(Path::new(folder).join(name), test.to_string())?;
        }
    }
    match survey.programs() {
        0 => Err("these cases run nothing on this API".into()),
        _ if !survey.findings.is_empty() => Err("a conforming driver is accused".into()),
        all if survey.conclusive() * 100 < all * 95 => Err("too few are conclusive".into()),
        _ => Ok(()),
    }
}
